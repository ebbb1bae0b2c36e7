"""`Dataset`, and `asteroids collect`, which makes games for one."""

import multiprocessing
import pickle
import threading

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, SHORT, assert_same, asteroids

from asteroids_rl import Agent, Dataset, Replay, ReplayError, evaluate, suite

FIELDS = ("actions", "rewards", "terminations", "truncations")


def games(env_id=ID, count=3, seed=0, steps=150, **options):
    env = gym.make(env_id, max_episode_ticks=4 * steps, **options).unwrapped
    env.action_space.seed(seed)
    replays = []
    for index in range(count):
        env.reset(seed=seed + index)
        while not any(env.step(env.action_space.sample())[2:4]):
            pass
        replays.append(env.replay())
    return replays


def assert_as_transitions(data, count, length, **options):
    batch, whole = data.sample(count, length), {}
    assert batch.observations.shape[:2] == (count, length + 1)
    for row, (episode, step) in enumerate(zip(batch.episodes, batch.steps, strict=True)):
        if episode not in whole:
            whole[episode] = data.replay(episode).transitions(**options)
        steps = whole[episode]
        assert_same(batch.observations[row], steps.observations[step : step + length + 1], step)
        for field in FIELDS + ("costs",) * (getattr(steps, "costs", None) is not None):
            expected = getattr(steps, field)[step : step + length]
            assert_same(getattr(batch, field)[row], expected, field)


@pytest.mark.parametrize("length", [1, 7])
@pytest.mark.parametrize(
    ("played", "read"),
    [
        ({}, {}),
        ({}, {"obs_type": "objects", "reward": {"near_misses": 1, "ticks_alive": 0.1}}),
        ({}, {"obs_type": "full_state", "action_set": "buttons"}),
        ({}, {"obs_type": "pixels"}),
        ({}, {"obs_type": "pixels", "frame_stack": 12, "screen_size": 32}),
        ({}, {"obs_type": "rgb", "screen_size": 64}),
        ({"frameskip": 1}, {"obs_type": "rgb", "screen_size": 48}),
        ({"repeat_action_probability": 0.25}, {"obs_type": "pixels"}),
        ({"action_set": "continuous"}, {}),
        ({"rules": SHORT, "num_levels": 2}, {}),
        ({"terminal_on_life_loss": True, "steps": 2000}, {}),
        ({"random_rules": {"rock_speed": {"min": 50, "max": 300}}, "observe_rules": True}, {}),
        ({}, {"cost": {"thrust": 1}, "cost_limit": 200, "observe_cost": True}),
    ],
)
def test_samples_are_those_of_transitions(played, read, length):
    assert_as_transitions(Dataset(games(**played), seed=1, **read), 200, length, **read)


@pytest.mark.parametrize("task", suite.TASKS)
@pytest.mark.parametrize("obs_type", ["state", "pixels", "rgb"])
def test_samples_of_every_task_are_those_of_transitions(task, obs_type):
    read = {"obs_type": obs_type} | ({} if obs_type == "state" else {"screen_size": 48})
    data = Dataset(games(f"AsteroidsRL/{task}", steps=400), seed=1, **read)
    assert_as_transitions(data, 100, 2, **read)


@pytest.mark.parametrize("obs_type", ["state", "pixels", "rgb"])
def test_any_seat_can_be_sampled(obs_type):
    read = {"obs_type": obs_type, "player": 1}
    replays = games("AsteroidsRL/Duel-v0", opponents="autopilot")
    assert_as_transitions(Dataset(replays, seed=1, **read), 60, 3, **read)


def test_every_step_is_drawn_about_as_often_and_no_run_leaves_its_episode():
    replays = games(count=1, steps=10) + games(count=1, seed=5, steps=30)
    data = Dataset(replays, seed=0)
    assert len(data) == 40
    for length, starts in [(1, (10, 30)), (10, (1, 21)), (11, (0, 20))]:
        batch = data.sample(40_000, length)
        drawn, counts = np.unique(batch.episodes * 100 + batch.steps, return_counts=True)
        assert list(drawn) == [*range(starts[0]), *range(100, 100 + starts[1])]
        assert counts.max() < 1.3 * counts.min()
    with pytest.raises(ValueError, match="no episode of 31 steps"):
        data.sample(1, 31)


@pytest.mark.parametrize("obs_type", ["state", "pixels"])
def test_a_seed_repeats_the_samples_with_any_threads(obs_type):
    replays = games()

    def samples(seed, threads):
        data = Dataset(replays, seed=seed, num_threads=threads, obs_type=obs_type)
        return [data.sample(count, 2) for count in (1, 1500, 7)]

    assert_same(samples(1, 1), samples(1, 3))
    assert not np.array_equal(samples(1, 1)[1].steps, samples(2, 1)[1].steps)


def test_the_oldest_episodes_make_way_and_the_others_keep_their_numbers():
    replays, data = games(count=5, steps=20), Dataset(max_steps=50, seed=0)
    for replay in replays:
        data.add(replay)
    assert (len(data), data.episodes) == (40, range(3, 5))
    assert data.replay(3).to_bytes() == replays[3].to_bytes()
    assert_as_transitions(data, 50, 1)
    with pytest.raises(IndexError, match="episode 2"):
        data.replay(2)
    with pytest.raises(ValueError, match="60 steps are more than max_steps"):
        data.add(games(count=1, steps=60))


def test_a_refused_addition_changes_nothing(tmp_path):
    data = Dataset(seed=0)
    with pytest.raises(ValueError, match="frameskip"):
        data.add(games(count=1, frameskip=2) + games(count=1))
    assert (len(data), data.options) == (0, None)
    with pytest.raises(ValueError, match="no episode"):
        data.sample(1)
    data.add(games(count=1))
    assert_as_transitions(data, 5, 1)


def test_bad_files_are_named_and_copies_are_left_out(tmp_path):
    first, second = games(count=2)
    for name, replay in [("a", first), ("b", second), ("c", first)]:
        replay.save(tmp_path / f"{name}.replay")
    with pytest.warns(UserWarning, match=r"c\.replay is in .*a\.replay"):
        assert len(Dataset(tmp_path).episodes) == 2
    (tmp_path / "c.replay").write_bytes(b"not a replay")
    with pytest.raises(ReplayError, match=r"c\.replay"):
        Dataset(tmp_path)
    with pytest.raises(FileNotFoundError):
        Dataset(tmp_path / "missing")


def test_an_evaluations_games_must_be_asked_for():
    played = evaluate("random", episodes=1, max_episode_ticks=80).replays
    with pytest.raises(ValueError, match="asteroids collect"):
        Dataset(played)
    assert len(Dataset(played, evaluation_games=True)) == 80


def test_a_scripted_game_is_read_tick_by_tick():
    data = Dataset(Agent("autopilot").record(1, max_ticks=300), seed=0)
    assert (len(data), data.options["frameskip"]) == (300, 1)
    assert_as_transitions(data, 50, 4)


def test_indexing_goes_through_every_step_once():
    replays = games(count=2, steps=12)
    data = Dataset(replays)
    expected = np.concatenate([replay.transitions().observations[:-1] for replay in replays])
    assert_same(np.stack([step.observations[0] for step in data]), expected)
    assert data[-1].truncations[0]


def test_a_pickle_goes_on_as_the_original_does():
    data = Dataset(games(count=4), seed=3, max_steps=400, obs_type="objects")
    data.sample(5)
    assert_same(pickle.loads(pickle.dumps(data)).sample(20, 2), data.sample(20, 2))


def steps_drawn(data, results):
    results.put(tuple(data.sample(20).steps))


@pytest.mark.parametrize("start", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork")
def test_no_two_workers_give_the_same_samples(start):
    data, context = Dataset(games(), seed=0, num_threads=2), multiprocessing.get_context(start)
    data.sample(5000)  # Its threads exist before the fork.
    results = context.Queue()
    workers = [context.Process(target=steps_drawn, args=(data, results)) for _ in range(2)]
    for worker in workers:
        worker.start()
    drawn = {results.get(timeout=60) for _ in workers} | {tuple(data.sample(20).steps)}
    for worker in workers:
        worker.join()
    assert len(drawn) == 3


def test_one_thread_may_add_while_another_samples():
    replays = games(count=30, steps=20)
    data = Dataset(replays[0], max_steps=60, seed=0)
    adding = threading.Thread(target=lambda: [data.add(replay) for replay in replays[1:]])
    adding.start()
    while adding.is_alive():
        batch = data.sample(2)
        whole = replays[batch.episodes[0]].transitions()
        assert_same(batch.observations[0, 0], whole.observations[batch.steps[0]])
    assert data.episodes == range(27, 30)


def collect(path, *arguments):
    result = asteroids("collect", "--max-ticks", 400, "--steps", 950, "-o", path, *arguments)
    assert result.returncode == 0, result.stderr
    return [Replay.load(it) for it in Replay.find(path)]


def test_collect_plays_the_same_training_games_with_any_threads(tmp_path):
    alone = collect(tmp_path / "a", "--agent", "autopilot", "--threads", 1)
    together = collect(tmp_path / "b.zip", "--agent", "autopilot", "--threads", 3)
    assert [it.to_bytes() for it in alone] == [it.to_bytes() for it in together]
    assert len(Dataset(tmp_path / "b.zip")) == 1000
    others = collect(tmp_path / "c", "--agent", "autopilot", "--seed", 1)
    assert not {it.episode_seed for it in alone} & {it.episode_seed for it in others}


def test_collect_keeps_held_out_rules_back(tmp_path):
    env = gym.make("AsteroidsRL/Shift-v0").unwrapped
    for replay in collect(tmp_path / "a", "--agent", "random", "--env", "Shift-v0"):
        assert replay.episode_seed >= 2**62
        env.reset(seed=replay.episode_seed)
        assert replay.rules == env.game.rules


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_collect_mixes_in_random_actions(tmp_path, share):
    (tmp_path / "bot.py").write_text("def agent(observation):\n    return 1\n")
    replays = collect(tmp_path / "a", "--agent", tmp_path / "bot.py:agent", "--random", share)
    actions = np.concatenate([replay.transitions().actions for replay in replays])
    assert (actions != 1).mean() == pytest.approx(share * 13 / 14, abs=0.05 * bool(share))
