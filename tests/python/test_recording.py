"""record_dir, and episodes made again from their replays."""

import copy
import gc
import pickle
import shutil
import time
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, SHORT, actions_for, assert_same, play, python

from asteroids_rl import Agent, Game, Input, Replay


def replays_in(folder):
    return [Replay.load(path) for path in sorted(folder.iterdir())]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("every", [1, 3])
def test_vector_env_records_its_episodes_in_order_and_then_those_in_play(tmp_path, mode, every):
    envs = gym.make_vec(
        ID, 8, rules=SHORT, autoreset_mode=mode, record_dir=tmp_path / "a b é", record_every=every
    )
    envs.reset(seed=0)
    ended = []
    for _, _, terminated, truncated, info in play(envs, actions_for(envs, 3000)):
        last = info.get("final_info", info)
        ended += [
            (last["seed"][i], last["score"][i], last["ticks"][i])
            for i in np.flatnonzero(terminated | truncated)
        ]
    envs.close()
    replays = replays_in(tmp_path / "a b é")
    assert len(ended) > 600
    in_play = [envs.replay(slot) for slot in range(8)]
    ended += [
        (it.seed, it.score, it.ticks) for it in in_play if it.ticks and it.end_reason == "stopped"
    ]
    assert [(replay.seed, replay.score, replay.ticks) for replay in replays] == ended[::every]
    assert replays[0].metadata["env"] == envs.options
    replays[-1].verify()


def test_runs_with_one_seed_and_folder_do_not_clash_and_a_normal_exit_flushes(tmp_path):
    script = f"""
import sys, gymnasium as gym, asteroids_rl
envs = [gym.make_vec("{ID}", 200, max_episode_steps=1, record_dir=sys.argv[1]) for _ in range(2)]
for env in envs:
    env.reset(seed=0)
    env.step([0] * 200)
"""
    assert [python("-c", script, tmp_path).returncode for _ in range(2)] == [0, 0]
    assert len(replays_in(tmp_path)) == 800


def test_episodes_that_a_time_limit_wrapper_ends_are_recorded_and_end_truncated(tmp_path):
    env = gym.make(ID, max_episode_steps=5, record_dir=tmp_path)
    for _ in range(3):
        env.reset()
        for _ in range(5):
            env.step(0)
    env.close()
    replays = replays_in(tmp_path)
    assert [(replay.ticks, replay.end_reason) for replay in replays] == [(20, "stopped")] * 3
    for replay in replays:
        assert replay.transitions().truncations.tolist() == [False] * 4 + [True]


@pytest.mark.parametrize("end", ["close", "drop"])
def test_recording_holds_every_step_once(tmp_path, end):
    envs = gym.make_vec(ID, 20, autoreset_mode="SameStep", record_dir=tmp_path)
    envs.reset(seed=0)
    play(envs, actions_for(envs, 700))
    if end == "close":
        envs.close(), envs.close_extras(), envs.reset()
    del envs
    gc.collect()
    replays = replays_in(tmp_path)
    assert sum(len(replay.transitions().actions) for replay in replays) == 20 * 700
    assert {replay.end_reason for replay in replays} == {"game over", "stopped"}


@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_look_ahead_on_a_copy_is_not_recorded(tmp_path, copied):
    env = gym.make(ID, rules=SHORT, record_dir=tmp_path)
    env.reset(seed=0), env.step(0)
    for twin in (copied(env), copied(copied(env))):
        assert len(play(twin, [9] * 300)) > 300
        twin.close()
    env.close()
    assert [replay.ticks for replay in replays_in(tmp_path)] == [4]


@pytest.mark.parametrize("make", [gym.make, partial(gym.make_vec, num_envs=1)])
def test_copy_that_begins_with_a_reset_plays_and_records_games_of_its_own(tmp_path, make):
    env = make(ID, record_dir=tmp_path)
    env.reset(seed=0)
    workers = [copy.deepcopy(env), copy.deepcopy(env), copy.deepcopy(copy.deepcopy(env))]
    seeds = [np.ravel(worker.reset()[1]["seed"])[0] for worker in workers]
    for worker in workers:
        worker.step(worker.action_space.sample()), worker.close()
    assert sorted(replay.seed for replay in replays_in(tmp_path)) == sorted(set(seeds))
    assert len({worker.np_random.random() for worker in workers}) == 3


def test_copy_that_is_given_a_seed_or_a_generator_repeats():
    env = gym.make(ID)
    env.reset(seed=0)
    one, other = copy.deepcopy(env), copy.deepcopy(env)
    one.np_random, other.np_random = np.random.default_rng(1), np.random.default_rng(1)
    assert one.reset()[1] == other.reset()[1]
    assert copy.deepcopy(env).reset(seed=5)[1]["seed"] == 5


def test_copy_of_an_unused_env_and_the_successor_of_a_closed_one_record(tmp_path):
    first = copy.deepcopy(template := gym.make(ID, record_dir=tmp_path))
    first.reset(seed=0), first.step(0)
    stored = pickle.dumps(first)
    first.close(), template.close(), pickle.loads(stored).close()
    second = pickle.loads(stored)
    second.step(0), second.close()
    assert sorted(replay.ticks for replay in replays_in(tmp_path)) == [4, 8]


def test_unwritable_folder_raises_at_once(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="file"):
        gym.make(ID, record_dir=tmp_path / "file" / "episodes")


def test_failed_write_raises_stops_stepping_and_loses_nothing(tmp_path):
    folder = tmp_path / "episodes"
    envs = gym.make_vec(ID, 4, max_episode_steps=1, autoreset_mode="SameStep", record_dir=folder)
    envs.reset(seed=0)
    shutil.rmtree(folder)
    steps = 0
    with pytest.raises(FileNotFoundError, match="episodes"):
        while True:
            envs.step([0] * 4)
            steps += 1
            time.sleep(0.001)
    for call in (lambda: envs.step([0] * 4), envs.close):
        with pytest.raises(FileNotFoundError):
            call()
    folder.mkdir()
    envs.step([0] * 4)
    envs.close()
    assert len({replay.seed for replay in replays_in(folder)}) == 4 * (steps + 1)


def test_full_disk_raises_and_leaves_no_half_written_file(tmp_path):
    pytest.importorskip("resource")
    script = f"""
import resource, sys, gymnasium as gym, asteroids_rl
env = gym.make("{ID}", max_episode_ticks=4, record_dir=sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
env.reset(), env.step(0)
try: env.close()
except OSError as error: print(error.strerror)
try: env.replay().save(sys.argv[1] + "/old")
except OSError as error: print(error.strerror)
"""
    (tmp_path / "old").write_text("precious")
    assert python("-c", script, tmp_path).stdout == "File too large\n" * 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old", "precious")]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"obs_type": "pixels", "repeat_action_probability": 0.4, "frameskip": 3},
        {
            "obs_type": "rgb",
            "screen_size": 48,
            "max_episode_ticks": 301,
            "reward": {"ticks_alive": 0.1},
        },
        {
            "obs_type": "objects",
            "action_set": "buttons",
            "terminal_on_life_loss": True,
            "reward_clip": True,
        },
    ],
    ids=str,
)
def test_transitions_equal_the_live_episode_byte_for_byte(tmp_path, options):
    env = gym.make(ID, record_dir=tmp_path, **options)
    first, _ = env.reset(seed=8)
    actions, results = [], []
    while not (results and any(results[-1][2:4])):
        actions.append(actions_for(env, 1, len(actions))[0])
        results.append(env.step(actions[-1]))
    env.close()
    (replay,) = replays_in(tmp_path)
    observations, rewards, terminations, truncations, _ = zip(*results, strict=True)
    live = [
        np.array(it) for it in ([first, *observations], actions, rewards, terminations, truncations)
    ]
    made = replay.transitions()
    assert_same(
        [made.observations, made.actions, made.rewards, made.terminations, made.truncations], live
    )
    assert replay.transitions(obs_type="state").observations.shape == (len(actions) + 1, 160)

    replay.export(tmp_path / "episode.npz")
    with np.load(tmp_path / "episode.npz") as file:
        assert_same(
            [
                file[key]
                for key in ("observations", "actions", "rewards", "terminations", "truncations")
            ],
            live,
        )


def test_game_from_no_env_comes_out_at_frameskip_1_with_buttons():
    game = Game(seed=0)
    for pressed in (Input.LEFT | Input.RIGHT, Input.FIRE, Input.FIRE):
        game.step(pressed)
    made = game.replay().transitions(obs_type="pixels")
    assert made.observations.shape == (4, 4, 84, 84)
    assert made.actions.tolist() == [[1, 1, 0, 0, 0], [0, 0, 0, 1, 0], [0, 0, 0, 1, 0]]
    for options in ({"frameskip": 2}, {"action_set": "ale"}):
        with pytest.raises(ValueError, match="use "):
            game.replay().transitions(**options)


def test_incomplete_replay_gives_the_steps_that_it_has():
    whole = Agent("random").record(1)
    part = Replay.from_bytes(whole.to_bytes()[:800])
    made = part.transitions(frameskip=4, action_set="ale")
    assert 0 < len(made.actions) == part.ticks // 4 and made.rewards.sum() == part.score
