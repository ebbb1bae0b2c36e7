"""Every figure is of one measure, one experiment, and each game once."""

import csv
import json
import os
import re
import shutil

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, SHORT, asteroids

from asteroids_rl import Agent, Game, Replay, evaluate

posix_only = pytest.mark.skipif(os.name != "posix", reason="it makes links and pipes")


def stats(*arguments, cwd=None):
    result = asteroids("stats", *arguments, "--json", cwd=cwd)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def page_of(source, status=0):
    """The text of its page, without the scripts."""
    page = source.with_name(f"{source.stem}.html")
    result = asteroids("export", source, "-o", page)
    assert result.returncode == status, result.stderr
    return re.sub(r"(?s)<(script|style).*?</\1>", "", page.read_text(encoding="utf-8"))


def measures_in_env(replays, limit=np.inf):
    totals = []
    for steps in (replay.transitions() for replay in replays):
        costs = np.zeros(len(steps.rewards)) if steps.costs is None else steps.costs
        totals.append(steps.rewards[costs.cumsum() <= limit].sum())
    return np.array(totals)


@pytest.mark.parametrize("task", ["Duel-v0", "Dodge-v0", "Careful-v0", "Coop-v0"])
def test_mean_is_of_the_tasks_return_within_its_limit_everywhere(task, tmp_path):
    result = evaluate("autopilot", task, 8, output=tmp_path / "games")
    expected = measures_in_env(result.replays, 5 if task == "Careful-v0" else np.inf)
    assert (result.measures == expected).all() and (expected != result.scores).any()
    assert result.mean == pytest.approx(expected.mean())
    assert result.ci95[0] <= result.mean <= result.ci95[1]
    told = stats(tmp_path / "games")
    assert (told["mean"], tuple(told["ci95"])) == (result.mean, result.ci95)
    assert (told["best"], told["mean_score"]) == (expected.max(), result.scores.mean())
    headline = re.search(r"mean return +(\S+)", asteroids("stats", tmp_path / "games").stdout)[1]
    assert float(headline) == pytest.approx(result.mean, abs=0.5)
    assert f"<dt>mean return</dt><dd>{headline} " in page_of(tmp_path / "games")


def test_clipped_reward_is_the_measure_in_stats_too(tmp_path):
    result = evaluate("spin", ID, 3, output=tmp_path, reward_clip=True, rules=SHORT)
    assert stats(tmp_path)["mean"] == result.returns.mean() != result.scores.mean()


def test_duellists_are_compared_by_their_wins():
    first, second = (evaluate(name, "Duel-v0", 20) for name in ("duellist", "spin"))
    assert first.compare(second).mean == pytest.approx(first.mean - second.mean)
    points = first.compare(second, by="score").mean
    assert points == pytest.approx((first.scores - second.scores).mean())


def test_policy_with_no_stored_reward_is_judged_by_its_tasks():
    own, named = (evaluate("duellist", env, 5) for env in (None, "Duel-v0"))
    assert own.mean == named.mean and own.compare(named) == (0, (0, 0))


def test_opponent_whose_file_has_changed_is_another_opponent(tmp_path):
    results = []
    for action in (0, 9):
        (tmp_path / "bot.py").write_text(f"def agent(observation):\n    return {action}\n")
        options = {"opponents": f"{tmp_path}/bot.py:agent", "max_episode_ticks": 8}
        results.append(evaluate("spin", "Duel-v0", 1, **options))
    with pytest.raises(ValueError, match="differ in opponents"):
        results[0].compare(results[1])


def test_run_of_losses_does_not_prove_that_a_win_cannot_happen():
    result = evaluate(lambda _: 0, "Sparse-v0", 10)
    assert result.mean == result.ci95[0] == 0 and 0.25 < result.ci95[1] < 0.45


def test_replay_that_the_first_player_lost_says_so(tmp_path):
    result = evaluate("spin", "Duel-v0", 3)
    lost = next(replay for replay in result.replays if replay.winners == [1])
    lost.save(tmp_path / "a.replay")
    assert lost.end_reason == "lost"
    for command in ("info", "verify"):
        assert '"end_reason": "lost"' in asteroids(command, tmp_path / "a.replay", "--json").stdout


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ({}, {"env": None}, "frameskip: 4, against 1"),
        ({}, {"rules": "arcade"}, "rules: classic, against arcade"),
        ({}, {"repeat_action_probability": 0.5}, "repeat_action_probability: 0.0, against 0.5"),
        ({}, {"max_episode_ticks": 40}, "max_episode_ticks: 108000, against 40"),
        ({}, {"reward": {"ticks_alive": 1}}, "reward"),
        ({}, {"salt": "other"}, "salt: none, against"),
        ({"num_levels": 2}, {"num_levels": 2, "start_level": 500}, "start_level"),
        ({"env": "Duel-v0"}, {"env": "Duel-v0", "opponents": "spin"}, "autopilot, against spin"),
        ({"env": "Coop-v0"}, {"env": "Coop-v0", "teammates": "random"}, "team-mates"),
        ({"env": None}, {"env": None, "max_episode_ticks": 40}, "limits|max_episode_ticks"),
    ],
)
def test_unlike_experiments_are_neither_paired_nor_pooled(first, second, message, tmp_path):
    one, other = (
        evaluate("spin", **{"env": ID} | options, episodes=2, output=tmp_path / name)
        for name, options in {"a": first, "b": second}.items()
    )
    with pytest.raises(ValueError, match=message):
        one.compare(other)
    paired = asteroids("stats", "a", "--against", "b", cwd=tmp_path)
    assert paired.returncode == 2 and re.search(message, paired.stderr)
    pooled = stats(tmp_path)
    assert pooled["mean"] is None
    assert [it["mean"] for it in pooled["experiments"]] == [one.mean, other.mean]


def test_agents_that_observe_differently_or_are_their_own_teammates_are_compared():
    def blind(observation):
        return 0

    blind.options = {"obs_type": "pixels", "screen_size": 16}
    short = {"episodes": 2, "max_episode_ticks": 200}
    assert evaluate("spin", ID, **short).compare(evaluate(blind, ID, **short)).mean > 0
    one, other = (evaluate(it, "Coop-v0", teammates=it, **short) for it in ("spin", "random"))
    assert one.compare(other).mean == pytest.approx(one.mean - other.mean)


def test_evaluation_with_drawn_rules_and_opponents_is_one_experiment(tmp_path):
    options = {"opponents": ["spin", "random"], "random_rules": {"ships": {"one_of": [1, 2]}}}
    result = evaluate("autopilot", "Duel-v0", 8, output=tmp_path, **options)
    assert len({game["other_agents"][0] for game in result.report["results"]}) == 2
    told = stats(tmp_path, "--against", tmp_path)
    assert (told["mean"], told["difference"]["mean"]) == (result.mean, 0)
    assert "ships drawn" in next(iter(told["rules"]))


def test_page_of_two_evaluations_gives_each_its_salt_and_its_missing_episodes(tmp_path):
    folder = tmp_path / "both"
    evaluate("spin", ID, 4, output=folder / "public", rules=SHORT)
    salted = evaluate("spin", ID, 4, "pepper", output=folder / "salted", rules=SHORT)
    (folder / "public/episode-000001.replay").unlink()
    public, secret = re.findall(r"<dl><dt>episodes.*?</dl>", page_of(folder))
    assert "only 3 of its evaluation's 4" in public and "salt" not in public
    assert salted.report["salt_sha256"] in secret and "only" not in secret
    assert [it.get("missing") for it in stats(folder)["experiments"]] == [1, None]


def test_copies_and_beginnings_of_a_game_count_once_and_are_named(tmp_path):
    game = Game(seed=1, rules=SHORT)
    while not game.over:
        game.step(10)
        if game.tick == 5:
            game.replay().save(tmp_path / "a-mid-flight.replay")
    game.replay().save(tmp_path / "b.replay")
    shutil.copy(tmp_path / "b.replay", tmp_path / "c.replay")
    (tmp_path / ".ipynb_checkpoints").mkdir()
    Game(seed=2).replay().save(tmp_path / ".ipynb_checkpoints/b-checkpoint.replay")
    assert len(Replay.find(tmp_path)) == 3
    result = asteroids("stats", ".", "--json", cwd=tmp_path)
    told = json.loads(result.stdout)
    assert (told["episodes"], told["stopped"], told["mean"]) == (1, 0, game.score)
    assert re.findall(r"(\S+): left out, since its game is in \S*b.replay", result.stderr) == [
        os.path.join(".", name)  # noqa: PTH118
        for name in ("a-mid-flight.replay", "c.replay")
    ]


def test_other_games_of_one_seed_all_count(tmp_path):
    for held in (9, 10):
        game = Game(seed=1, rules=SHORT)
        while not game.over:
            game.step(held)
        game.replay().save(tmp_path / f"{held}.replay")
    assert stats(tmp_path)["episodes"] == 2


@pytest.mark.parametrize("options", [{"rules": SHORT}, {"terminal_on_life_loss": True}])
def test_games_that_close_cut_off_are_in_no_mean(options, tmp_path):
    envs, scores = gym.make_vec(ID, 4, record_dir=tmp_path, **options), []
    envs.reset(seed=0)
    while len(scores) < 6:
        _, _, ended, _, info = envs.step(np.full(4, 9))
        scores.extend(info["score"][ended])
    envs.close()
    told = stats(tmp_path)
    assert (told["episodes"], told["mean"]) == (len(scores), pytest.approx(np.mean(scores)))
    assert told["stopped"] == len(Replay.find(tmp_path)) - len(scores) > 0
    rows = csv.DictReader(asteroids("stats", tmp_path, "--csv").stdout.splitlines())
    assert sorted(float(row["measure"]) for row in rows if row["measure"]) == sorted(scores)


def test_playing_the_same_levels_again_does_not_narrow_the_interval():
    once, often = (evaluate("spin", ID, it, num_levels=5, rules=SHORT) for it in (5, 200))
    assert often.ci95 == pytest.approx(once.ci95) and once.ci95[0] < once.ci95[1]
    other = evaluate("autopilot", ID, 200, num_levels=5, rules=SHORT, max_episode_ticks=300)
    same = evaluate("spin", ID, 200, num_levels=5, rules=SHORT, max_episode_ticks=300)
    spread = (other.measures - same.measures)[:5].std(ddof=1)
    assert np.ptp(other.compare(same).ci95) >= 2 * 2.77 * spread / 5**0.5


def test_page_does_not_repeat_the_claims_of_a_replay_that_fails(tmp_path):
    replay = Agent("spin").record(1)
    (tmp_path / "games").mkdir()
    (tmp_path / "games/cut.replay").write_bytes(replay.to_bytes()[:-30])
    title = re.search("<title>(.*)</title>", page_of(tmp_path / "games/cut.replay", status=1))[1]
    assert title == "A game that does not verify"
    assert "mean" not in page_of(tmp_path / "games", status=1)


def test_run_that_kept_only_its_best_game_has_no_mean_and_keeps_its_report(tmp_path):
    result = evaluate("random", ID, 4, rules=SHORT)
    result.export(tmp_path / "report.html")
    result.replays[result.measures.argmax()].save(tmp_path / "best.replay")
    (tmp_path / "log.csv").touch()
    kept = (tmp_path / "report.html").read_bytes()
    for words, message in [
        (["stats", "."], "only its best game"),
        (["export", ".", "-o", "other.html"], "only its best game"),
        (["export", ".", "-o", "report.html"], "only copy"),
        (["export", "best.replay", "-o", "report.html"], "only copy"),
    ]:
        refusal = asteroids(*words, cwd=tmp_path)
        assert refusal.returncode == 2 and message in refusal.stderr
    assert (tmp_path / "report.html").read_bytes() == kept
    assert stats(tmp_path / "best.replay")["mean"] == result.measures.max()

    evaluate("random", ID, 4, rules=SHORT, output=tmp_path / "final-evaluation")
    assert stats(tmp_path)["mean"] == result.mean
    assert asteroids("export", ".", "-o", "report.html", cwd=tmp_path).returncode == 0


@posix_only
@pytest.mark.parametrize("name", ["curve.png", "tournament.json"])
@pytest.mark.parametrize("kind", ["private", "picture", "device", "pipe"])
def test_page_holds_nothing_that_a_file_beside_the_replays_leads_to(name, kind, tmp_path):
    folder = tmp_path / "games"
    evaluate("spin", ID, 1, output=folder, rules=SHORT).replays[0].export(tmp_path / "picture.png")
    (tmp_path / "private").write_text('{"ranking": "my secret"}')
    targets = {"private": "../private", "picture": "../picture.png", "device": "/dev/zero"}
    if kind == "pipe":
        os.mkfifo(folder / name)
    else:
        (folder / name).symlink_to(targets[kind])
    page = page_of(folder, status=1)
    assert name in page and 'class="curve"' not in page
    assert "secret" not in page and str(tmp_path) not in page


@posix_only
def test_pipe_named_after_the_suites_seeds_is_refused(tmp_path):
    folder = tmp_path / "result"
    asteroids("suite", "eval", "--agent=spin", "--episodes=1", "--salt=pepper", "-o", folder)
    (folder / "seeds.json").unlink()
    os.mkfifo(folder / "seeds.json")
    page = page_of(folder, status=1)
    assert "seeds.json: a salted result needs this file" in page and str(tmp_path) not in page
