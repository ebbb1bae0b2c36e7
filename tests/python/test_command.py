"""The asteroids command."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from helpers import asteroids, python

from asteroids_rl import FIRST_EVALUATION_SEED, Agent, Policy, Replay, Rules, _commands


@pytest.fixture
def folder(tmp_path):
    """Holds good.replay, cut.replay, damaged.replay and foreign.replay."""
    data = Agent("random").record(2**64 - 1).to_bytes()
    (tmp_path / "good.replay").write_bytes(data)
    (tmp_path / "cut.replay").write_bytes(data[:700])
    (tmp_path / "damaged.replay").write_bytes(data[:600] + bytes([data[600] ^ 4]) + data[601:])
    (tmp_path / "foreign.replay").write_text("hello")
    return tmp_path


def test_record_verify_and_info_agree(tmp_path):
    recorded = asteroids(
        "record",
        "--agent",
        "random",
        "--seed",
        2**64 - 1,
        "--rules",
        "arcade",
        "-o",
        "a.replay",
        cwd=tmp_path,
    )
    replay = Replay.load(tmp_path / "a.replay")
    assert recorded.returncode == 0 and replay == Agent("random").record(2**64 - 1, "arcade")
    (verdict,) = json.loads(asteroids("verify", "a.replay", "--json", cwd=tmp_path).stdout)
    info = json.loads(asteroids("info", "a.replay", "--json", cwd=tmp_path).stdout)
    expected = {
        "seed": str(2**64 - 1),
        "score": replay.score,
        "ticks": replay.ticks,
        "rules": "arcade",
    }
    expected["hash"] = str(replay.game_at(replay.ticks).hash())
    assert (
        verdict["ok"] and verdict.items() >= expected.items() and info.items() >= expected.items()
    )


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("verify cut.replay", 1, "its 1200 ticks (0:20) are good"),
        ("verify damaged.replay", 2, "damaged.replay: damaged at byte"),
        ("verify foreign.replay", 2, "not an asteroids-rl replay"),
        ("info missing.replay", 2, "missing.replay: No such file"),
        ("info .", 2, "directory"),
        ("verify --jsno good.replay", 2, "--json"),
        ("verfy good.replay", 2, "'verify'"),
        ("record --agent autopliot -o x", 2, 'did you mean "autopilot"'),
        ("record --agent good.replay -o x", 2, "not a usable policy"),
        ("record --seed 18446744073709551616 -o x", 2, "--seed"),
        ("record -o no/such/folder", 2, "no/such/folder"),
        ("record", 2, "--output"),
        ("eval autopilot", 2, "usage: asteroids eval [OPTIONS] --agent <AGENT>"),
        ("watch planner", 2, "put --agent before it"),
        ("watch foreign.replay", 2, "not an asteroids-rl replay"),
        ("rules foreign.replay", 2, "foreign.replay: line 1"),
        ("verify good.replay --ray local --threads 2", 2, "cannot be used with"),
        ("golden --agent random cut.replay", 1, "--accept"),
        ("record -o .", 2, "directory"),
        ("trace good.replay --from 999999", 2, "after the last tick"),
        ("train --env Classic-v9", 2, "Classic-v0"),
        ("train --resume .", 2, "checkpoint.npz: No such file"),
        ("eval --agent random -o .", 2, "already holds replays"),
    ],
)
def test_trouble_gets_one_clear_line_and_its_exit_status(folder, arguments, status, message):
    before = sorted(folder.iterdir())
    result = asteroids(*arguments.split(), cwd=folder)
    (line,) = (result.stdout + result.stderr).splitlines()
    assert (result.returncode, sorted(folder.iterdir())) == (status, before)
    assert message in line


def test_command_starts_without_gymnasium_or_numpy(folder):
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    result = asteroids("verify", "good.replay", cwd=folder, env=environment)
    imported = {line.split()[-1] for line in result.stderr.splitlines()}
    assert result.returncode == 0 and "signal" in imported
    assert not imported & {"gymnasium", "numpy"}


@pytest.mark.parametrize(
    ("missing", "command", "hint"),
    [("jax", "train", "'optax>="), ("ray", "verify good.replay --ray local", "'ray>=")],
)
def test_missing_extra_is_installed_by_naming_its_packages(folder, missing, command, hint):
    script = f"import sys; sys.modules[{missing!r}] = None; import _asteroids_rl.command as it"
    result = python("-c", f"{script}; it.main()", *command.split(), cwd=folder)
    cause, _, line = result.stderr.partition(" is not installed: ")
    assert (result.returncode, cause) == (2, f"asteroids: {missing}")
    assert sys.executable in line and hint in line
    assert "asteroids" not in line.replace(sys.executable, "") and "ale-py" not in line


def test_verify_takes_folders_and_reports_each_file(folder):
    result = asteroids("verify", folder, "--json")
    assert result.returncode == 2
    assert [entry["status"] for entry in json.loads(result.stdout)] == [
        "failed",
        "unreadable",
        "unreadable",
        "ok",
    ]


def test_diff_names_the_tick_and_field_against_a_saved_trace(folder):
    lines = [
        json.loads(line)
        for line in asteroids("trace", "good.replay", cwd=folder).stdout.splitlines()
    ]
    replay = Replay.load(folder / "good.replay")
    assert [line["input"] for line in lines[1:]] == replay.inputs.tolist()
    state = replay.game_at(70).state()
    assert state.pop("ships") == [lines[70]["ship"]], "a trace gives a lone ship only once"
    assert lines[70].items() >= state.items()

    def diff():
        text = "\r\n".join(map(json.dumps, lines[50:]))
        (folder / "trace").write_text(text + "\r\n\r\n", encoding="utf-8-sig", newline="")
        result = asteroids("diff", "good.replay", "trace", cwd=folder)
        return result.returncode, result.stdout

    assert diff() == (0, f"no difference in ticks 50 to {replay.ticks}\n")
    x = lines[70]["rocks"][2]["x"]
    lines[70]["rocks"][2]["x"] = -1
    assert diff() == (1, f"first difference at tick 70: rocks[2].x: {x} against -1\n")


@pytest.mark.parametrize(
    "command", ["info", "info --json", "trace", "trace --to 5", "diff cut.replay"]
)
def test_a_cut_file_is_shown_but_does_not_pass(folder, command):
    result = asteroids(*command.split(), "cut.replay", cwd=folder)
    assert result.returncode == 1 and result.stdout
    assert "cut.replay fails: incomplete" in result.stderr


@pytest.mark.parametrize(
    ("files", "status", "message"),
    [
        ("good.replay 600-605", 0, "no difference in ticks 600 to 605"),
        ("600-605 good.replay --json", 0, "no difference in ticks 600 to 605"),
        ("600-605 603-1300", 0, "no difference in ticks 603 to 605"),
        ("600-605 0-5", 2, "no tick in common"),
        ("good.replay empty", 2, "empty: the file is empty"),
        ("short.replay 600-605", 1, "tick 603: length"),
        ("603-1300 short.replay", 1, "tick 603: length"),
        ("good.replay cut.replay", 1, "tick 1201: length"),
    ],
)
def test_diff_compares_the_ticks_that_a_trace_covers(folder, files, status, message):
    Agent("random").record(2**64 - 1, max_ticks=602).save(folder / "short.replay")
    (folder / "empty").touch()
    for name in (it for it in files.split() if it[0].isdigit()):
        first, last = name.split("-")
        trace = asteroids("trace", "good.replay", "--from", first, "--to", last, cwd=folder)
        (folder / name).write_text(trace.stdout)
    result = asteroids("diff", *files.split(), cwd=folder)
    assert result.returncode == status and message in result.stdout + result.stderr


def test_tilde_is_the_home_folder_in_every_path(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    (home / "mine.toml").write_text("ships = 1")
    Policy.load("pretrained").save(home / "policy.npz")
    playing = "--agent=~/policy.npz --rules=~/mine.toml --max-ticks=8"
    for command in [
        f"record {playing} --output=~/a.replay",
        f"eval {playing} --episodes=1 --output=~/scores",
        "export ~/a.replay --output=~/a.png",
        "golden --agent=~/policy.npz ~/scores",
        "diff ~/a.replay ~/a.replay",
        "verify ~",
        "rules ~/mine.toml",
    ]:
        environment = {**os.environ, "HOME": str(home), "USERPROFILE": str(home)}
        result = asteroids(*command.split(), cwd=tmp_path, env=environment)
        assert result.returncode == 0, result.stderr
    assert list(tmp_path.iterdir()) == [home]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_agents_and_training_folders_need_not_be_named_in_utf_8(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    Policy.load("pretrained").save(folder / "policy.npz")
    assert asteroids("record", "--agent", folder, "--max-ticks=8", "-o", folder / "a").stderr == ""
    # The trainer finds this file only if the name reaches it intact.
    assert "already holds policy.npz" in asteroids("train", "-o", folder).stderr


def test_macos_attribute_files_are_passed_over(tmp_path):
    Agent("spin").record(1, max_ticks=8).save(tmp_path / "x.replay")
    (tmp_path / "._x.replay").write_bytes(b"\0\5\26\7")
    assert Replay.find(tmp_path) == [tmp_path / "x.replay"]


def test_install_hint_is_quoted_for_the_systems_shell(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/my $HOME/it's/python")
    monkeypatch.setattr(sys, "platform", "linux")
    assert sys.executable in shlex.split(_commands.installer("bench"))
    monkeypatch.setattr(sys, "executable", r"C:\Program Files\R&D\python.exe")
    monkeypatch.setattr(sys, "platform", "win32")
    line = _commands.installer("bench")
    assert r'C:\"Program Files"\"R&D"\python.exe ' in line and ' "ale-py>=' in line


def test_metadata_and_file_names_cannot_drive_the_terminal(tmp_path):
    replay, nasty = Agent("random").record(1, max_ticks=5), "\x1b[2J\x9b\x07\u202e\x7f"
    replay.metadata[nasty] = nasty
    replay.save(tmp_path / f"{nasty}.replay")
    for arguments in (["info"], ["info", "--json"], ["verify"], ["verify", "--json"]):
        result = asteroids(*arguments, tmp_path / f"{nasty}.replay")
        assert result.returncode == 0 and not set(result.stdout) & set("\x1b\x9b\x07\u202e\x7f")
    assert (
        json.loads(asteroids("info", "--json", tmp_path / f"{nasty}.replay").stdout)["metadata"][
            nasty
        ]
        == nasty
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_tiny_file_that_claims_gigabytes_is_refused_under_a_256_mb_cap(folder):
    script = """
import pathlib, resource, sys
from asteroids_rl import Replay, ReplayError
data = pathlib.Path(sys.argv[1]).read_bytes()
used = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**28,) * 2)
for load, source in [(Replay.from_bytes, data[:10] + b"\\xff" * 12), (Replay.load, "/dev/zero")]:
    try: load(source)
    except ReplayError as error: print(error)
"""
    claim, endless = python("-c", script, folder / "good.replay").stdout.splitlines()
    assert "claims 4294967295 bytes" in claim and "not an asteroids-rl replay" in endless


def test_closed_pipe_ends_quietly(folder):
    command = [sys.executable, "-m", "asteroids_rl", "trace", folder / "good.replay"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_printed_rules_read_back(tmp_path):
    assert Rules.from_toml(asteroids("rules", "dodge").stdout) == Rules("dodge")
    header = asteroids("rules", "arcade").stdout.partition("\n\n")[0]
    assert Rules.from_toml(header) == Rules("arcade")


def test_golden_adds_hashes_once(folder):
    before = Replay.load(folder / "good.replay")
    outputs = [asteroids("golden", "good.replay", cwd=folder).stdout for _ in range(2)]
    assert "recorded again" in outputs[0] and "unchanged" in outputs[1]
    assert Replay.load(folder / "good.replay") == before.golden() != before


def test_golden_overwrites_a_failing_replay_only_when_told_to(folder):
    before = (folder / "cut.replay").read_bytes()
    assert not json.loads(asteroids("info", "--json", "cut.replay", cwd=folder).stdout)["verified"]
    result = asteroids("golden", "cut.replay", cwd=folder)
    assert result.returncode == 1 and "--accept" in result.stdout
    assert (folder / "cut.replay").read_bytes() == before
    assert asteroids("golden", "--accept", "cut.replay", cwd=folder).returncode == 0
    assert json.loads(asteroids("info", "--json", "cut.replay", cwd=folder).stdout)["verified"]


def test_eval_plays_each_fixed_seed_once_whatever_the_threads(tmp_path):
    reports = [
        json.loads(
            asteroids(
                "eval", "--agent", "random", "--episodes", 9, "--threads", n, "--json", cwd=tmp_path
            ).stdout
        )
        for n in (1, 3)
    ]
    replays = [Replay.load(path) for path in Replay.find(tmp_path / reports[0].pop("folder"))]
    assert reports[1].pop("folder").endswith("eval-2") and reports[0] == reports[1]
    scores = [replay.score for replay in replays]
    assert [replay.seed for replay in replays] == [FIRST_EVALUATION_SEED + k for k in range(9)]
    assert FIRST_EVALUATION_SEED == 2**61
    assert (reports[0]["mean"], reports[0]["median"]) == (sum(scores) / 9, sorted(scores)[4])
    assert (
        min(scores)
        < reports[0]["ci95"][0]
        < reports[0]["mean"]
        < reports[0]["ci95"][1]
        < max(scores)
    )


def test_bench_gives_ratios_to_ale():
    result = asteroids("bench", "--rounds", 1, "--seconds", 0.01, "--json")
    rows = {row["name"]: row for row in json.loads(result.stdout)["cases"]}
    ours = rows["state, 256 envs"]
    assert ours["ratio"] == pytest.approx(ours["per_second"] / rows["ALE-vector"]["per_second"])
    assert rows["state, gym.make"]["yardstick"] == "ALE-single"
