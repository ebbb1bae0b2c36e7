"""Grading a class, as docs/grade-a-class.md has it."""

import csv
import json
import shlex
import shutil
import sys
import zipfile

import numpy as np
import pytest
from helpers import asteroids, run_command, steps

from asteroids_rl import Replay

GOOD = "def agent(observation): return 9"
FIRST_BOT = next(text for _, text in steps("docs/first-bot.md"))
WORKING = {
    "ada": {"bot.py": FIRST_BOT},
    "Chloé Roy, 2B": {"bot.py": "\ufeff# café\r\n" + GOOD},
    "=1+1": {"bot.py": GOOD},
    "random": {"bot.py": GOOD},
    "capital": {"Bot.PY": GOOD},
    "nested": {
        "work/bot.py": "import helper\nagent = lambda _: int(open('w.txt').read()) + helper.N",
        "work/helper.py": "N = 1",
        "work/w.txt": "8",
        "work/old/bot.py": "raise Exception",
        "__MACOSX/bot.py": "\0",
    },
    "chatty": {"bot.py": "def agent(_):\n print('\\x1b[2J', 'é' * 200)\n return 9"},
    **{f"student {it}": {"bot.py": f"agent = lambda _: {it}"} for it in range(13)},
}
BROKEN = {
    "empty": ({"bot.py.txt": ""}, "holds no bot.py, and no policy.npz, but it has bot.py.txt"),
    "two": ({"a/bot.py": GOOD, "b/bot.py": GOOD}, "more than one bot"),
    "misnamed": ({"bot.py": "def my_agent(_): return 9"}, "has no 'agent'"),
    "syntax": ({"bot.py": "def agent(:"}, "SyntaxError"),
    "number": ({"bot.py": "agent = 9"}, "is no agent"),
    "exits": ({"bot.py": "import sys; sys.exit()"}, "SystemExit"),
    "asks": ({"bot.py": "agent = lambda _: int(input())"}, "EOFError"),
    "silent": ({"bot.py": FIRST_BOT.replace("return turn", "turn")}, "returned None"),
    "cheats": ({"bot.py": GOOD + "\nagent.options = {'reward': {'points': 9}}"}, "needs reward"),
}
PATIENT = ["--move-timeout=200", "--game-timeout=200", "--load-timeout=200"]


def hand_in(folder, submissions):
    for name, files in submissions.items():
        for file, text in files.items():
            (path := folder / "class" / name / file).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
    return [f"class/{name}" for name in submissions]


def ranking(folder, *arguments):
    result = asteroids("tournament", *arguments, "-o", "out", "--csv", cwd=folder)
    assert result.returncode == 0, result.stderr
    return {row["agent"]: row for row in csv.DictReader(result.stdout.splitlines())}


def test_walkthroughs_command_grades_30_submissions_of_which_10_are_broken(tmp_path):
    hand_in(tmp_path, WORKING | {name: files for name, (files, _) in BROKEN.items()})
    hand_in(tmp_path, {"__MACOSX": {"ada/._bot.py": "\0"}})
    with zipfile.ZipFile(tmp_path / "class/packed.zip", "w") as packed:
        packed.writestr("bot.py", GOOD)
    causes = {name: cause for name, (_, cause) in BROKEN.items()} | {"class/packed.zip": "loaded"}
    command = next(text for _, text in steps("docs/grade-a-class.md") if " tournament " in text)
    command = command.replace("--games 20", "--games 2 --max-ticks 900")
    run_command(" ".join([command, *PATIENT]), tmp_path)

    with (tmp_path / "grades.csv").open(encoding="utf-8") as file:
        rows = {row["agent"]: row for row in csv.DictReader(file)}
    working = set(WORKING) - {"=1+1"} | {"'=1+1", "random/"}
    assert (len(WORKING), len(causes), set(rows)) == (20, 10, working | set(causes))
    assert {rows[name]["forfeits"] for name in working} == {"0"}
    alike = ["Chloé Roy, 2B", "'=1+1", "random/", "capital", "nested", "chatty", "student 9"]
    [rating] = {float(rows[name]["rating"]) for name in alike}
    assert rating > 0
    logs = {it.stem: it.read_text(encoding="utf-8") for it in (tmp_path / "marks/logs").iterdir()}
    for name, cause in causes.items():
        assert (rows[name]["rating"], rows[name]["forfeits"]) == ("0", "2")
        assert cause in rows[name]["first_forfeit"] and cause in logs.pop(name.replace("/", "_"))
    [chatty] = logs.values()
    assert chatty.startswith("\\u001b[2J éé") and "bytes left out" in chatty
    assert len(chatty.encode()) < 70_000
    assert asteroids("export", "marks", "-o", "marks.html", cwd=tmp_path).returncode == 0


def test_bot_that_prints_for_ever_as_it_is_imported_leaves_a_short_log(tmp_path):
    bots = hand_in(tmp_path, {"loop": {"bot.py": "while True: print('again' * 100)"}})
    rows = ranking(tmp_path, *bots, "spin", "--games=2", "--load-timeout=0.5")
    assert rows["loop"]["first_forfeit"] == "as it was loaded: timed out after 0.5 s"
    assert (tmp_path / "out/logs/loop.log").stat().st_size < 70_000


def test_bot_that_is_slow_at_every_move_runs_out_of_time_in_each_game(tmp_path):
    bots = hand_in(
        tmp_path, {"slow": {"bot.py": "import time\nagent = lambda _: time.sleep(0.05) or 9"}}
    )
    rows = ranking(tmp_path, *bots, "spin", "--games=2", "--move-timeout=200", "--game-timeout=0.3")
    assert rows["slow"]["first_forfeit"] == "used up its 0.3 s for the game"
    assert rows["slow"]["forfeits"] == "2"
    assert max(Replay.load(it).ticks for it in Replay.find(tmp_path / "out")) <= 6 * 4


def test_pairs_share_their_score_and_a_partners_forfeit_costs_nothing(tmp_path):
    bots = hand_in(tmp_path, {"ada": WORKING["ada"], "syntax": BROKEN["syntax"][0]})
    job = [*bots, "spin", "autopilot", "--env=Coop-v0", "--pairs", "--games=4", "--max-ticks=600"]
    rows = ranking(tmp_path, *job, *PATIENT)
    games = json.loads((tmp_path / "out/tournament.json").read_text())["games"]
    assert len({(*game["agents"], game["seed"]) for game in games}) == len(games) == 6 * 4
    for name in ("ada", "spin", "autopilot"):
        own = [it for it in games if name in it["agents"] and "syntax" not in it["agents"]]
        assert float(rows[name]["rating"]) == np.mean([sum(it["scores"]) for it in own]) > 0
    assert [rows["syntax"][key] for key in ("rating", "forfeits", "wins")] == ["0", "12", "0"]
    assert asteroids("export", "out", "-o", "page.html", cwd=tmp_path).returncode == 0
    assert "has others" not in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("prlimit"), reason="it needs prlimit")
def test_bots_run_under_the_organisers_command(tmp_path):
    told = "import os\nassert os.environ['WHERE'] == os.getcwd()\n" + GOOD
    greedy = "agent = lambda _: len(bytearray(5 * 10**9))"
    bots = hand_in(tmp_path, {"a b": {"bot.py": told}, "greedy": {"bot.py": greedy}})
    command = f"env WHERE={{folder}} prlimit --as=4000000000 {shlex.quote(sys.executable)}"
    rows = ranking(tmp_path, *bots, "--games=2", "--bot-python", command, *PATIENT)
    assert rows["a b"]["forfeits"] == "0" and "MemoryError" in rows["greedy"]["first_forfeit"]


def test_python_without_the_package_stops_the_tournament_and_blames_no_bot(tmp_path):
    bots = hand_in(tmp_path, {"ada": WORKING["ada"]})
    command = shlex.join([sys.executable, "-I", "-S"])
    result = asteroids("tournament", *bots, "spin", "--bot-python", command, cwd=tmp_path)
    assert result.returncode == 2 and "No module named '_asteroids_rl'" in result.stderr
    assert "forfeits" not in result.stderr
