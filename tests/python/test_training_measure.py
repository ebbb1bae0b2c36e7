"""A run is shown, chosen and reported by the task's own measure, and keeps nothing private."""

import dataclasses
import json
import re
import zipfile

import numpy as np
import pytest
from helpers import asteroids
from test_learning import TINY, few_games, trainer_for, updates  # noqa: F401

from asteroids_rl import Policy, Replay, evaluate
from asteroids_rl.train import checkpoint, curves, log, report, selection, train

FEW = 6


def last_row(folder):
    return log.read(folder / "log.csv")[-1]


@pytest.mark.parametrize(
    ("env", "options"),
    [
        ("Classic-v0", {"max_episode_ticks": 400, "reward_clip": True}),
        ("Dodge-v0", {}),
        ("Careful-v0", {"cost_limit": 1}),
        ("Coop-v0", {"max_episode_ticks": 400}),
    ],
)
def test_episodes_measure_is_the_tasks_whatever_is_learnt(env, options):
    trainer = trainer_for(env, env_options=options, reward={"shots_fired": -1})
    measure, pairs = trainer.actor._measure, []
    own = trainer.run.options.get("reward", {"points": 1})

    def compared(slot):
        steps = trainer.envs.replay(slot).transitions(reward=own)
        costs = np.cumsum(steps.costs if "cost_limit" in options else 0 * steps.rewards)
        pairs.append((steps.rewards[costs <= 1].sum(), steps.rewards.sum()))
        return measure(slot)

    trainer.actor._measure = compared
    found = [game.measure for update in updates(trainer, 25) for game in update.episodes]
    within, whole = np.array(pairs[: len(found)]).T
    assert found == within.tolist() and max(found) > 0
    assert (within < whole).any() == ("cost_limit" in options)


def test_measure_of_points_is_the_score():
    games = [game for it in updates(trainer_for("Ice-v0"), 25) for game in it.episodes]
    assert all(game.measure == game.score for game in games) and any(it.score for it in games)


def test_duel_is_logged_and_reported_in_wins_against_the_autopilot(tmp_path, capsys):
    folder = train(env="Duel-v0", steps=512, hyperparameters=TINY, output=tmp_path)
    printed, games = capsys.readouterr(), evaluate(folder, "Duel-v0", report.FINAL_GAMES)
    assert games.mean == -1 and "policy  mean return -1, best -1;" in printed.out
    assert last_row(folder)["measure"] == "-1.0" and "return -1," in printed.err
    assert evaluate(folder, episodes=report.FINAL_GAMES).mean == -1


def test_dodge_is_drawn_in_ticks_and_its_best_game_is_the_longest(tmp_path, monkeypatch):
    monkeypatch.setattr(report, "FINAL_GAMES", FEW)
    figures = []
    monkeypatch.setattr(curves.Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    folder = train(env="Dodge-v0", steps=4096, hyperparameters=TINY, output=tmp_path)
    curve, random = figures[0].axes[0].lines
    assert curve.get_ydata()[-1] == float(last_row(folder)["measure"]) > 0
    assert random.get_ydata()[0] == evaluate("random", "Dodge-v0", FEW).mean
    games = evaluate(folder, "Dodge-v0", FEW)
    assert Replay.load(folder / "best.replay").ticks == max(it.ticks for it in games.replays)
    assert evaluate(folder, "Classic-v0", 1).report["options"]["reward"]["points"] == 1


def test_game_that_breaks_the_limit_ranks_by_what_it_earned_within_it():
    games = evaluate("autopilot", "Careful-v0", FEW)
    within = [game["return_within_limit"] for game in games.report["results"]]
    assert [rank[0] for rank in selection.merits(games)] == within != games.scores.tolist()


def test_duel_that_an_earlier_version_began_resumes_with_the_tasks_reward(tmp_path, capsys):
    old = trainer_for("Duel-v0")
    options = {key: value for key, value in old.run.options.items() if key != "reward"}
    old.run = dataclasses.replace(old.run, options=options)
    old.save(tmp_path).save(tmp_path / "policy.npz")
    train(steps=1, resume=tmp_path)
    assert "policy  mean return -1," in capsys.readouterr().out
    run = checkpoint.load(tmp_path)[0]
    assert (run.options["reward"], run.reward) == ({"wins": 1}, old.run.reward)


def test_runs_folder_has_each_game_of_its_evaluation_and_counts_it_once(tmp_path, monkeypatch):
    monkeypatch.setattr(report, "FINAL_GAMES", FEW)
    folder = train(env="Ice-v0", steps=1, hyperparameters=TINY, output=tmp_path)
    train(steps=1, resume=folder)
    games = evaluate(folder, "Ice-v0", FEW)
    stats = json.loads(asteroids("stats", folder, "--json").stdout)
    assert (stats["episodes"], stats["mean"]) == (FEW, games.mean)
    kept = [Replay.load(path) for path in Replay.find(folder / "final-evaluation")]
    assert [one.diff(other) for one, other in zip(kept, games.replays, strict=True)] == [None] * FEW
    exported = asteroids("export", folder, "-o", tmp_path / "page.html")
    assert (exported.returncode, exported.stderr) == (0, "")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert len(set(re.findall(r"episode-\d+\.replay|best\.replay", page))) == FEW


def test_no_file_of_a_run_names_a_folder(tmp_path):
    private = tmp_path / "private-folder"
    private.mkdir()
    (private / "task.toml").write_text("max_episode_ticks = 200\n[rules]\nplayers = 2\nteams = 1")
    folder = train(env=private / "task.toml", steps=1, hyperparameters=TINY, output=private / "run")
    # It is the curve's title too.
    assert checkpoint.load(folder)[0].env == "task.toml" and Policy.load(folder)
    for path in filter(lambda it: it.is_file(), folder.rglob("*")):
        data = path.read_bytes()
        if path.suffix == ".npz":
            with zipfile.ZipFile(path) as archive:
                data = archive.read("settings.npy").replace(b"\0", b"")
        elif path.suffix == ".replay":
            data = json.dumps(Replay.load(path).metadata).encode()
        assert b"private-folder" not in data, path.name
