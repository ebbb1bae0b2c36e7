"""A .zip serves wherever a folder of replays does."""

import json
import signal
import subprocess
import time
import zipfile

import gymnasium as gym
import pytest
from helpers import ID, SCRIPTS, asteroids

from asteroids_rl import Agent, Dataset, Replay, ReplayError, suite

SHORT = ("--max-ticks", 200)


def succeed(*arguments):
    result = asteroids(*arguments)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def files_in(folder):
    found = (it for it in folder.rglob("*") if it.is_file())
    return {it.relative_to(folder).as_posix(): it.read_bytes() for it in found}


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}


def write_zip(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def game(seed):
    return Agent("spin").record(seed, max_ticks=100).to_bytes()


@pytest.mark.parametrize(
    "command",
    [
        ("eval", "--agent", "spin", "--episodes", 3, *SHORT),
        ("collect", "--agent", "spin", "--steps", 120, *SHORT),
        ("suite", "eval", "--agent", "spin", "--episodes", 1),
        ("tournament", "spin", "random", "--env", "Duel-v0", "--games", 2, *SHORT),
    ],
    ids=lambda command: command[0],
)
def test_a_command_writes_in_a_zip_what_it_would_in_a_folder(tmp_path, command):
    succeed(*command, "-o", tmp_path / "folder")
    succeed(*command, "-o", tmp_path / "archive.zip")
    assert members_of(tmp_path / "archive.zip") == files_in(tmp_path / "folder")
    assert {it.name for it in tmp_path.iterdir()} == {"folder", "archive.zip"}
    succeed("verify", tmp_path / "archive.zip")
    asteroids("export", tmp_path / "archive.zip", "-o", tmp_path / "report.html")
    assert (tmp_path / "report.html").exists()


def test_results_are_read_from_a_zip(tmp_path):
    for name in ("folder", "archive.zip"):
        succeed("suite", "eval", "--agent", "spin", "--episodes", 1, "-o", tmp_path / name)
    assert (
        suite.score(tmp_path / "archive.zip")["score"] == suite.score(tmp_path / "folder")["score"]
    )
    task = suite.TASKS[0]
    stats = [succeed("stats", tmp_path / it / task, "--json") for it in ("folder", "archive.zip")]
    assert json.loads(stats[0])["mean"] == json.loads(stats[1])["mean"]


def test_a_zip_that_holds_replays_is_not_written_over(tmp_path):
    path = write_zip(tmp_path / "a.zip", {"mine.replay": game(1)})
    before = path.read_bytes()
    assert asteroids("eval", "--agent", "spin", "-o", path).returncode != 0
    assert path.read_bytes() == before


def test_envs_record_into_a_zip_one_after_another(tmp_path):
    for seed in (1, 2):
        env = gym.make(ID, record_dir=tmp_path / "a.zip", max_episode_ticks=20)
        env.reset(seed=seed)
        while not any(env.step(0)[2:4]):
            pass
        env.close()
    assert sorted(Replay.load(it).episode_seed for it in Replay.find(tmp_path / "a.zip")) == [1, 2]
    assert len(members_of(tmp_path / "a.zip")) == 2


@pytest.mark.parametrize(
    "names",
    [
        ["games/a.replay", "games/more/é.replay"],
        ["games\\a.replay", "games\\more\\b.replay"],
        ["a.replay", "b.replay"],
    ],
)
def test_zips_of_other_makers_are_read(tmp_path, names):
    litter = {"__MACOSX/games/._a.replay": b"\0\5\26\7", "games/.DS_Store": b"\0", "games/": b""}
    games = {name: game(seed) for seed, name in enumerate(names)}
    path = write_zip(tmp_path / "Games.ZIP", games | litter)
    assert [Replay.load(it).to_bytes() for it in Replay.find(path)] == list(games.values())


def test_more_members_than_the_first_zip_format_counts(tmp_path):
    succeed(
        "collect", "--agent", "spin", "--max-ticks", 4, "--steps", 66_000, "-o", tmp_path / "a.zip"
    )
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert len(archive.namelist()) == len(Replay.find(tmp_path / "a.zip")) == 66_000


def test_a_damaged_member_is_named_and_the_others_are_read(tmp_path):
    games = {"a.replay": game(1), "b.replay": game(2)}
    path = write_zip(tmp_path / "a.zip", games, zipfile.ZIP_STORED)
    content = bytearray(path.read_bytes())
    content[content.rindex(games["b.replay"]) + len(games["b.replay"]) // 2] ^= 1
    path.write_bytes(content)
    with pytest.raises((ReplayError, OSError), match=r"a\.zip.b\.replay"):
        Dataset(path)
    result = asteroids("verify", path)
    assert result.returncode != 0 and "b.replay" in result.stdout + result.stderr
    assert Replay.load(path / "a.replay").to_bytes() == games["a.replay"]


def test_what_is_no_zip_and_a_bomb_are_refused(tmp_path):
    (tmp_path / "text.zip").write_text("not a zip")
    write_zip(tmp_path / "bomb.zip", {"a.replay": bytes(100 << 20)})
    for name, cause in [("text.zip", "zip"), ("bomb.zip", "unpack")]:
        result = asteroids("verify", tmp_path / name)
        assert result.returncode != 0 and name in result.stderr and cause in result.stderr
    assert asteroids("eval", "--agent", "spin", "-o", tmp_path / "text.zip").returncode != 0
    assert (tmp_path / "text.zip").read_text() == "not a zip"


def test_a_zip_that_could_lose_by_it_is_not_added_to(tmp_path):
    foreign, damaged = write_zip(tmp_path / "a.zip", {"notes.txt": "mine"}), tmp_path / "b.zip"
    succeed("eval", "--agent", "spin", "--episodes", 2, *SHORT, "-o", damaged)
    content = damaged.read_bytes()
    damaged.write_bytes(content[:20] + b"\x7f" + content[21:])  # The first member's size.
    for path in (foreign, damaged):
        before = path.read_bytes()
        with pytest.raises(OSError, match="cannot add to it"):
            gym.make(ID, record_dir=path)
        assert path.read_bytes() == before


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_writer_leaves_every_game_that_it_finished(tmp_path, ending):
    path = tmp_path / "a.zip"
    command = ["collect", "--agent", "autopilot", "--steps", "10000000000", "-o", path]
    with subprocess.Popen([SCRIPTS / "asteroids", *command]) as writer:
        deadline = time.monotonic() + 60
        while not (path.exists() and path.stat().st_size > 200_000):
            assert time.monotonic() < deadline and writer.poll() is None
            time.sleep(0.01)
        writer.send_signal(ending)
    found = Replay.find(path)
    assert sum(len(Replay.load(it).to_bytes()) for it in found) > 100_000
    succeed("verify", path)
    if ending != signal.SIGKILL:
        assert len(members_of(path)) == len(found)


def test_games_that_may_be_missing_are_warned_of(tmp_path):
    succeed("collect", "--agent", "spin", "--steps", 2000, *SHORT, "-o", path := tmp_path / "a.zip")
    (tmp_path / "loose.replay").write_bytes(game(1))
    whole = len(Replay.find(path))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    for given, count, cause in [(path, whole, "cut short"), (tmp_path, 2, "is not opened")]:
        with pytest.warns(UserWarning, match=rf"a\.zip: .*{cause}"):
            assert 0 < len(Dataset(given).episodes) < count
        assert cause in asteroids("verify", given).stderr


def test_a_dataset_warns_of_a_replay_that_is_cut_short(tmp_path):
    (tmp_path / "cut.replay").write_bytes(game(1)[:-5])
    with pytest.warns(UserWarning, match=r"cut short.*cut\.replay"):
        assert len(Dataset(tmp_path)) == 100
