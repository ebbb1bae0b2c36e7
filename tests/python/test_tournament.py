"""``asteroids tournament``."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import SCRIPTS, asteroids, cells

from asteroids_rl import Replay, evaluate, make_multi_vec

BOTS = """
import ctypes, os, random, subprocess, sys, zlib
import numpy as np
import asteroids_rl

def digest(observation):
    return zlib.crc32(observation.tobytes())

def state(observation):
    return digest(observation) % 5

def pixels(observation):
    return [digest(observation) >> bit & 1 for bit in range(4)] + [0]
pixels.options = {"obs_type": "pixels", "screen_size": 32, "action_set": "buttons"}

class Rgb:
    options = {"obs_type": "rgb", "screen_size": 48, "action_set": "continuous"}
    def act_batch(self, observations, first):
        self.steps = np.where(first, 0, getattr(self, "steps", 0) + 1)
        rows = zip(observations, self.steps)
        return [[digest(row) % 100 / 100, step % 4 / 4, 1, 0] for row, step in rows]

class Slow:
    options = {"frameskip": 6}
    steps = 0
    def __call__(self, observation):
        self.steps += 1
        return 3 + self.steps % 2

def dice(observation):
    return random.randrange(3) + np.random.randint(3)

def chatty(observation):
    print("{", sys.stdin.read())
    os.write(1, b"}")
    return 9

autopilot = asteroids_rl.Agent("autopilot")

def on_third_move(fail):
    class Bot:
        moves = 0
        def __call__(self, observation):
            self.moves += 1
            return fail() if self.moves == 3 else 9
    return Bot

def shout():
    raise ValueError("\\x1b[2Jboom")

def hang():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    with open(str(child.pid), "w") as file:
        print(os.getpid(), child.pid, file=file)
    os.replace(str(child.pid), "pids")
    sum(range(10**18))  # It holds the GIL.

raises = on_third_move(shout)
exits = on_third_move(lambda: sys.exit(3))
vanishes = on_third_move(lambda: os._exit(7))
crashes = on_third_move(lambda: ctypes.string_at(0))
babbles = on_third_move(lambda: "left")
hangs = on_third_move(hang)
"""
# No loaded machine may make a bot forfeit.
PATIENT = ["--move-timeout=200", "--game-timeout=200", "--load-timeout=200"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "bots.py").write_text(BOTS)
    return tmp_path


def tournament(folder, *arguments, output="out", timeouts=PATIENT):
    result = asteroids("tournament", *arguments, *timeouts, "-o", output, "--json", cwd=folder)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def replays(folder, report):
    return [Replay.load(folder / report["folder"] / game["replay"]) for game in report["games"]]


def records(report):
    return {it["agent"]: (it["wins"], it["draws"], it["losses"]) for it in report["ranking"]}


def bots():
    namespace = {}
    exec(BOTS, namespace)
    return namespace


def test_report_is_what_the_replays_say(folder):
    agents = ["random", "autopilot", "spin"]
    report = tournament(folder, *agents, "--env=Duel-v0", "--games=20")
    assert json.loads((folder / "out/tournament.json").read_text()) | {"folder": "out"} == report

    wins, by_seat, played = Counter(), [0, 0], set()
    for game, replay in zip(report["games"], replays(folder, report), strict=True):
        replay.verify()
        names = replay.metadata["agents"]
        assert (game["agents"], int(game["seed"])) == (names, replay.seed)
        played.add((*names, replay.seed - 2**61))
        assert game["winner"] == (names[replay.winners[0]] if replay.winners else None)
        for seat in replay.winners:
            wins[names[seat], names[1 - seat]] += 1
            by_seat[seat] += 1
    assert played == {(a, b, k) for a in agents for b in agents if a != b for k in range(10)}
    assert report["wins_by_seat"] == by_seat

    order = list(records(report))
    assert order[0] == "autopilot"
    for ranked, row in zip(report["ranking"], report["head_to_head"], strict=True):
        results = [(wins[ranked["agent"], it], wins[it, ranked["agent"]]) for it in order]
        expected = [
            {"wins": won, "draws": 20 - won - lost, "losses": lost} for won, lost in results
        ]
        expected[order.index(ranked["agent"])] = None
        assert row == expected
        for key in ("wins", "draws", "losses"):
            assert ranked[key] == sum(it[key] for it in row if it)
        assert ranked["ci95"][0] < ranked["rating"] < ranked["ci95"][1]


def test_agent_entered_twice_is_level_with_itself(folder):
    report = tournament(folder, "random", "random", "--games=9")
    assert len(report["games"]) == 10
    assert 2 * sum(report["wins_by_seat"]) == sum(bool(it["winner"]) for it in report["games"]) > 0
    assert [(it["agent"], it["rating"]) for it in report["ranking"]] == [
        ("random", 0),
        ("random#2", 0),
    ]


def test_results_do_not_depend_on_threads(folder):
    job = ["bots.py:dice", "pretrained", "bots.py:autopilot", "--games=4", "--max-ticks=200"]
    one, three = (tournament(folder, *job, f"--threads={it}", output=it) for it in "13")
    assert one | {"folder": "3"} == three
    assert replays(folder, one) == replays(folder, three)
    assert not any(it["forfeits"] for it in one["ranking"])


@pytest.mark.parametrize("name", ["state", "pixels"])
def test_each_seat_of_a_team_sees_what_an_env_shows_it(folder, name):
    job = [f"bots.py:{name}", "spin", "--env=Teams-v0", "--games=2", "--max-ticks=120"]
    replay = replays(folder, tournament(folder, *job))[1]
    assert replay.metadata["agents"] == ["spin", f"bots.py:{name}"] * 2 and replay.source == "spin"

    bot = bots()[name]
    envs = make_multi_vec("Teams-v0", 1, max_episode_ticks=120, **getattr(bot, "options", {}))
    observations, _ = envs.reset(seed=[replay.seed])
    spin = 9 if name == "state" else [0, 1, 0, 1, 0]
    for _ in range(30):
        actions = [bot(it) if seat % 2 else spin for seat, it in enumerate(observations[0])]
        observations, *_ = envs.step(np.array([actions]))
    assert np.array_equal(envs.replay(0).inputs, replay.inputs)


def test_agents_keep_their_own_frameskip_and_each_seat_its_own_memory(folder):
    job = ["bots.py:Slow", "bots.py:Rgb", "--env=Teams-v0", "--games=2", "--max-ticks=48"]
    report = tournament(folder, *job, "--threads=1")
    for first, replay in enumerate(replays(folder, report)):
        replay.verify()
        for seat in range(4):
            ticks = np.flatnonzero(np.diff(replay.inputs[:, seat], axis=0).any(axis=1)) + 1
            step = 6 if seat % 2 == first else 4
            assert ticks.tolist() == list(range(step, 48, step))


def test_one_player_is_ranked_by_the_scores_that_eval_gives(folder):
    agents = {"spin": "spin", "autopilot": "autopilot", "bots.py:Rgb": bots()["Rgb"]}
    job = ["--env=Classic-v0", "--games=3", "--max-ticks=600", "--salt=pepper"]
    report = tournament(folder, *agents, *job)
    results = {
        name: evaluate(agent, "Classic-v0", 3, "pepper", max_episode_ticks=600)
        for name, agent in agents.items()
    }
    assert [(it["agent"], it["rating"], tuple(it["ci95"])) for it in report["ranking"]] == sorted(
        ((name, it.mean, it.ci95) for name, it in results.items()), key=lambda it: -it[1]
    )
    for name, (wins, _, _) in records(report).items():
        assert wins == sum((results[name].scores > it.scores).sum() for it in results.values())
    assert "pepper" not in json.dumps(report)


def test_one_team_is_ranked_by_its_total_and_a_forfeit_scores_nothing(folder):
    job = ["bots.py:raises", "autopilot", "--env=Coop-v0", "--games=2", "--max-ticks=600"]
    report = tournament(folder, *job)
    total = np.mean([sum(it.scores) for it in replays(folder, report)[2:]])
    assert [it["rating"] for it in report["ranking"]] == [total, 0]
    assert records(report) == {"autopilot": (2, 0, 0), "bots.py:raises": (0, 0, 2)}


@pytest.mark.parametrize("task", ["Careful-v0", "Dodge-v0"])
def test_one_player_is_ranked_by_the_tasks_measure(folder, task):
    report = tournament(folder, "spin", "autopilot", f"--env={task}", "--games=4")
    for ranked in report["ranking"]:
        result = evaluate(ranked["agent"], task, 4)
        assert (ranked["rating"], tuple(ranked["ci95"])) == (result.mean, result.ci95)
    assert report["ranking"][0]["rating"] != evaluate("autopilot", task, 4).scores.mean()


def test_forfeit_does_not_pay_where_rewards_are_negative(folder):
    (folder / "task.toml").write_text("[rules]\nships = 1\n[reward]\nships_lost = -1")
    report = tournament(folder, "bots.py:raises", "spin", "--env=task.toml", "--games=2")
    ratings = [(it["agent"], it["rating"]) for it in report["ranking"]]
    assert ratings == [("spin", -1), ("bots.py:raises", -1)]


def test_csv_gives_a_forfeited_game_no_points_and_a_loss(folder):
    (folder / "late.py").write_text(
        "class agent:\n"
        "    moves = 0\n"
        "    def __call__(self, observation):\n"
        "        self.moves += 1\n"
        "        return 9 if self.moves < 100 else None\n"
    )
    report = tournament(folder, "late.py:agent", "random", "--games=2")
    assert report["games"][0]["scores"][0] > 0 and report["games"][1]["forfeits"]
    rows = csv.DictReader(asteroids("stats", "out", "--csv", cwd=folder).stdout.splitlines())
    lost, won = ([row[key] for key in ("end_reason", "result", "measure", "score")] for row in rows)
    assert (lost, won[:3]) == (["forfeited", "-1", "-1", "0"], ["won", "1", "1"])


def test_stopped_tournament_is_called_partial_and_resumes_to_the_same_report(folder):
    job = ["spin", "random", "spin", "--games=4"]
    whole = tournament(folder, *job)
    for name in ("tournament.json", "episode-000003.replay", "episode-000011.replay"):
        (folder / "out" / name).unlink()
    assert asteroids("export", "out", "-o", "page.html", cwd=folder).returncode == 0
    page = (folder / "page.html").read_text(encoding="utf-8")
    assert "a partial ranking: only 10 of 12 games" in page and "spin#2" in cells(page)
    for other in (["--salt=pepper"], ["--max-ticks=100"], ["autopilot"]):
        refusal = asteroids("tournament", *job, *other, "-o", "out", cwd=folder)
        assert refusal.returncode == 2 and "cannot be resumed" in refusal.stderr
    written = (folder / "out/episode-000000.replay").stat().st_mtime_ns
    assert tournament(folder, *job) == whole and not whole["partial"]
    assert (folder / "out/episode-000000.replay").stat().st_mtime_ns == written


def test_page_shows_only_a_ranking_that_the_replays_give(folder):
    report = tournament(folder, "spin", "autopilot", "--games=4")

    def export(status):
        (folder / "out/tournament.json").write_text(json.dumps(report))
        assert asteroids("export", "out", "-o", "page.html", cwd=folder).returncode == status
        return (folder / "page.html").read_text(encoding="utf-8")

    assert "has others" not in export(0)
    report["ranking"][0]["agent"], report["ranking"][1]["agent"] = "spin", "autopilot"
    assert cells(export(0))[:2] == ["1", "autopilot"] and "has others" in export(0)
    report["games"][2]["winner"] = "spin"
    assert "tournament.json and episode-000002.replay disagree" in export(1)


def test_bots_that_fail_forfeit_and_the_rest_play_on(folder):
    causes = {
        "bots.py:raises": "ValueError: \x1b[2Jboom",
        "bots.py:exits": "SystemExit: 3",
        "bots.py:vanishes": "its process ended (exit status: 7)",
        "bots.py:babbles": "returned 'left'",
    }
    if sys.platform != "win32":
        causes["bots.py:crashes"] = "SIGSEGV"
    (folder / "one.toml").write_text("max_episode_ticks = 40")
    report = tournament(folder, *causes, "bots.py:chatty", "--env=one.toml", "--games=2")
    for game, replay in zip(report["games"], replays(folder, report), strict=True):
        replay.verify()
        found = [it["cause"] for it in game["forfeits"]]
        assert found == [it["cause"] for it in replay.metadata["tournament"]["forfeits"]]
        if expected := causes.get(game["agents"][0]):
            assert expected in found[0] and replay.ticks == 8
        else:
            assert (found, replay.ticks) == ([], 40)
    assert "in shout" in report["games"][0]["forfeits"][0]["traceback"]


def test_forfeit_loses_from_either_seat_unless_both_forfeit(folder):
    report = tournament(folder, "bots.py:raises", "bots.py:babbles", "spin", "--games=2")
    failing = (0, 2, 2)
    assert records(report) == {
        "spin": (4, 0, 0),
        "bots.py:raises": failing,
        "bots.py:babbles": failing,
    }
    assert [it["forfeits"] for it in report["ranking"]] == [0, 4, 4]
    assert report["wins_by_seat"] == [0, 0]


def test_tables_name_the_forfeit_and_keep_its_text_harmless(folder):
    result = asteroids("tournament", "bots.py:raises", "spin", "--games=2", *PATIENT, cwd=folder)
    rows = [line.split() for line in result.stdout.splitlines()]
    assert ["1", "spin", "2-0-0"] in rows and ["2", "bots.py:raises", "0-0-2"] in rows
    assert r"episode-000000.replay: ValueError: \u001b[2Jboom" in result.stdout


def test_bot_that_hangs_forfeits(folder):
    report = tournament(
        folder, "bots.py:hangs", "spin", "--games=2", timeouts=["--move-timeout=0.2"]
    )
    assert records(report)["spin"] == (2, 0, 0)
    assert {it["forfeits"][0]["cause"] for it in report["games"]} == {"timed out after 0.2 s"}


@pytest.mark.parametrize(
    ("code", "cause", "timeouts"),
    [
        ("def agent(:", "SyntaxError", PATIENT),
        ("import os; os._exit(1)", "its process ended", PATIENT),
        ("while True: pass", "timed out after 0.2 s", ["--load-timeout=0.2"]),
    ],
)
def test_bot_that_cannot_be_imported_forfeits_every_game(folder, code, cause, timeouts):
    # The name of a module that the host itself imports.
    (folder / "random.py").write_text(code)
    report = tournament(folder, "random.py:agent", "spin", "--games=4", timeouts=timeouts)
    assert records(report)["spin"] == (4, 0, 0)
    assert all(f"as it was loaded: {cause}" in it["forfeits"][0]["cause"] for it in report["games"])
    assert asteroids("verify", folder / "out").returncode == 0


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_stopped_tournament_leaves_no_orphan_and_blames_no_bot(folder, name, status):
    job = ["tournament", "spin", "random", "bots.py:hangs", "--games=2", "--threads=1", *PATIENT]
    command = [SCRIPTS / "asteroids", *job, "-o", "out"]
    with (
        (folder / "said").open("w") as said,
        subprocess.Popen(command, cwd=folder, stdout=said, start_new_session=True) as process,
    ):
        try:
            wait_for((folder / "pids").exists)
            pids = (folder / "pids").read_text().split()
            assert all(map(is_running, pids))
        finally:
            os.killpg(process.pid, signal.Signals[name])
        assert process.wait(120) == status
    wait_for(lambda: not any(map(is_running, pids)))
    assert [it.suffix for it in (folder / "out").iterdir()] == [".replay"] * 2
    assert ("partial ranking: only 2 of 6 games" in (folder / "said").read_text()) == (status > 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["spin"], "takes 2 to 128 agents, not 1"),
        (["spin", "autopilt"], 'did you mean "autopilot"'),
        (["spin", "spin", "spin", "--games=1000000"], "3000000 games in all"),
        (["spin", "spin", "--salt="], "the salt is empty"),
        (["spin", "spin", "--move-timeout=nan"], "a number of seconds"),
        (["spin", "spin", "--pairs", "--env=Classic-v0"], "pairs need a task of several players"),
        (["spin", "bots.py:state", "--bot-python=./nowhere"], "cannot start ./nowhere"),
        (["spin", "missing.py:agent"], "No such file"),
        (["spin", "bots.py:stat"], "bots.py has no 'stat'"),
        (["spin", "bots.py:Slow", "--env=fixed.toml"], "bots.py:Slow: the agent needs frameskip=6"),
    ],
)
def test_mistake_is_named_before_anything_is_written(folder, arguments, message):
    (folder / "fixed.toml").write_text("frameskip = 4\n[rules]\nplayers = 2")
    result = asteroids("tournament", *arguments, "-o", "out", cwd=folder)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr
    assert not (folder / "out").exists()


def test_results_are_never_overwritten(folder):
    tournament(folder, "spin", "random", "--games=2")
    for cause in ("no game of a tournament with these agents", "already holds a report"):
        result = asteroids("tournament", "spin", "spin", "-o", "out", cwd=folder)
        assert result.returncode == 2 and cause in result.stderr
        for path in (folder / "out").glob("*.replay"):
            path.unlink()


@pytest.mark.parametrize("output", ["out", "out.zip"])
def test_a_finished_tournament_is_printed_again_and_left_as_it_is(folder, output):
    (folder / "broken.py").write_text("def agent(_): raise KeyError('gone')")
    words = ["tournament", "spin", "broken.py:agent", "--games=2", "--csv", "-o", output]

    def stored():
        return {it: it.read_bytes() for it in folder.rglob("*") if it.is_file()}

    first, before = asteroids(*words, cwd=folder), stored()
    again = asteroids(*words, cwd=folder)
    assert (again.returncode, again.stdout) == (0, first.stdout) and "gone" in again.stdout
    assert "none was played" in again.stderr and stored() == before
    (folder / "broken.py").write_text("def agent(_): return 0")
    assert asteroids(*words, cwd=folder).returncode == 2
