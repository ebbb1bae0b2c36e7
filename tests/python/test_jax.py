"""asteroids_rl.jax against the Gymnasium env. `make oldest` runs this on the oldest JAX too."""

import copy
import pickle
from operator import itemgetter
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import SHORT, python

from asteroids_rl import AsteroidsEnv, AsteroidsVectorEnv, Replay, _native, make_multi_vec

jax = pytest.importorskip("jax")

import jax.numpy as jnp  # noqa: E402

from asteroids_rl.jax import EnvState, _calls, make, seed_words  # noqa: E402

KEY = jax.random.key(0)
SEVERAL_SHIPS = ["Duel-v0", "Coop-v0", "Teams-v0"]
DRAWN = {"rock_speed": {"min": 200, "max": 300}, "large_rock_radius": {"one_of": [40, 64]}}
CASES = {
    **{
        task: (task, {"max_episode_steps": 70}) for task in _native.IDS if task not in SEVERAL_SHIPS
    },
    **{
        name: ("Classic-v0", {"rules": SHORT, "max_episode_ticks": 301, **options})
        for name, options in {
            "objects, buttons": {"obs_type": "objects", "action_set": "buttons"},
            "full state, levels": {"obs_type": "full_state", "num_levels": 3, "start_level": 7},
            "pixels, drawn": {"obs_type": "pixels", "screen_size": 32, "random_rules": DRAWN},
            "pixels, fog": {"obs_type": "pixels", "frame_stack": 2, "sight_angle": 200},
            "observed cost": {"cost": {"thrust": 1}, "cost_limit": 40, "observe_cost": True},
            "observed rules": {"random_rules": DRAWN, "observe_rules": True, "frameskip": 3},
            "sticky, full info": {
                "repeat_action_probability": 0.6,
                "action_set": "continuous",
                "reward": {"points": 0.01, "thrust": -0.3},
                "reward_clip": True,
                "cost": {"ships_lost": 0.1},
                "info": "full",
            },
        }.items()
    },
}


@pytest.fixture(scope="module")
def short():
    return make(rules=SHORT)[0]


def random_actions(space, *shape):
    rng = np.random.default_rng(0)
    if space.shape == ():
        return rng.integers(0, 14, shape, np.int32)
    if space.shape == (5,):
        return rng.random((*shape, 5)) < [0.4, 0.4, 0.4, 0.6, 0.05]
    return rng.uniform(-1.2, [1.2, 1.2, 1.2, 0.05], (*shape, 4)).astype(np.float32)


def play(step, state, actions):
    """Every step's results, stacked."""

    def one(state, action):
        results = step(None, state, action)
        return results[1], results

    return jax.tree.map(np.asarray, jax.lax.scan(one, state, actions)[1])


def assert_same_bits(ours, theirs, where=""):
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    if ours.dtype == np.float32:
        ours, theirs = ours.view(np.uint32), theirs.astype(np.float32).view(np.uint32)
    np.testing.assert_array_equal(ours.reshape(theirs.shape), theirs, str(where))


def assert_same_trees(ours, theirs):
    jax.tree.map(assert_same_bits, ours, theirs)


def assert_same_info(ours, theirs, rows, where):
    for key, value in theirs.items():
        if key not in ours:
            continue
        if isinstance(value, dict):
            assert_same_info(ours[key], value, rows, where)
        else:
            assert_same_bits(ours[key].reshape(value.shape)[rows], value[rows], (where, key))


@pytest.mark.parametrize("case", CASES)
def test_nested_vmap_equals_the_gymnasium_env_across_resets(case):
    task, options = CASES[case]
    env, params = make(task, **options)
    theirs = AsteroidsVectorEnv(6, task=task, autoreset_mode="SameStep", **options)
    seeds = [0, 1, 2**61 + 5, 2**64 - 1, 2**32, 77]
    actions = random_actions(env.action_space(params), 160, 2, 3)

    first, states = jax.vmap(jax.vmap(env.reset_to))(seed_words([seeds[:3], seeds[3:]]))
    results = play(jax.vmap(jax.vmap(env.step)), states, actions)

    expected = theirs.reset(seed=seeds)[0]
    assert first.dtype == expected.dtype
    assert_same_bits(first, expected)
    for t, action in enumerate(actions):
        observations, _, *rest, info = jax.tree.map(itemgetter(t), results)
        *expected, their_info = theirs.step(action.reshape(6, *action.shape[2:]))
        for ours, wanted in zip([observations, *rest], expected, strict=True):
            assert_same_bits(ours, wanted, t)
        ended, finals = expected[2] | expected[3], expected[0].copy()
        assert_same_info(info, their_info, ~ended, t)
        if ended.any():
            finals[ended] = np.stack(their_info["final_obs"][ended])
            assert_same_info(info, their_info["final_info"], ended, t)
        assert_same_bits(info["final_observation"], finals, t)
    assert (results[3] | results[4]).any(0).all() and results[5]["valid"].all()
    if options.get("info") == "full":
        assert {key for key in their_info if key[0] != "_"} - info.keys() <= {"seed"}


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("Duel-v0", {"info": "full", "repeat_action_probability": 0.3}),
        ("Coop-v0", {"obs_type": "pixels", "screen_size": 32, "action_set": "continuous"}),
        ("Teams-v0", {}),
    ],
)
def test_several_ships_equal_the_native_batch_and_have_its_replays(task, options):
    options = {**options, "max_episode_steps": 90}
    env, _ = make(task, **options)
    theirs = make_multi_vec(task, 3, autoreset_mode="SameStep", **options)
    actions = random_actions(env.action_space("player_0"), 130, 3, env.num_agents)
    by_agent = {agent: actions[:, :, seat] for seat, agent in enumerate(env.agents)}

    def stacked(values, axis):
        return np.stack([values[f"player_{seat}"] for seat in range(theirs.players)], axis)

    first, states = jax.vmap(env.reset_to)(seed_words([4, 5, 6]))
    observations, states, rewards, dones, info = play(jax.vmap(env.step), states, by_agent)
    assert_same_bits(stacked(first, 1), theirs.reset(seed=[4, 5, 6])[0])
    for t, ours in enumerate(zip(stacked(observations, 2), stacked(rewards, 2), strict=True)):
        *expected, terminated, truncated, their_info = theirs.step(actions[t])
        assert_same_trees(list(ours), expected)
        ended = terminated | truncated
        assert all((done[t] == ended).all() for done in dones.values())
        assert_same_info(jax.tree.map(itemgetter(t), info), their_info, ~ended, t)
    last = EnvState(states.words[-1])
    assert_same_bits(jax.vmap(env.get_world_state)(last), theirs.state())

    end = np.flatnonzero(dones["__all__"][:, 0])[-1]
    later = {agent: values[end + 1 :, 0] for agent, values in by_agent.items()}
    replay = env.replay(EnvState(states.words[end, 0]), later)
    assert replay.to_bytes() == theirs.replay(0).to_bytes()


def test_several_ships_can_be_given_the_state_to_reset_to():
    env, _ = make("Duel-v0", max_episode_steps=2)
    start, actions = env.reset(KEY), dict.fromkeys(env.agents, 9)
    first = env.step(None, start[1], actions, start[1])
    assert not np.array_equal(first[1].words, start[1].words)
    assert_same_trees(env.step(None, first[1], actions, start[1])[:2], start)
    with pytest.raises(ValueError, match=r"keys .*player_1"):
        env.step(None, start[1], {"player_0": 0})


def test_a_vmapped_step_is_one_native_call_with_no_callback(short):
    states = jax.vmap(jax.vmap(short.reset))(jax.random.split(KEY, (2, 3)))[1]
    step = jax.jit(jax.vmap(jax.vmap(short.step)))
    program = step.lower(None, states, jnp.zeros((2, 3), int)).compile().as_text()
    assert program.count("custom_call_target=") == 1
    assert 'custom_call_target="asteroids_rl"' in program and " while(" not in program


def test_keys_choose_training_seeds_that_the_gymnasium_env_takes(short):
    starts = [short.reset(key) for key in (KEY, jax.random.key(1), jax.random.PRNGKey(0))]
    seeds = [short.seed_of(state) for _, state in starts]
    assert seeds[0] == seeds[2] != seeds[1] and all(2**62 <= seed < 2**63 for seed in seeds)
    assert_same_bits(starts[1][0], AsteroidsEnv(rules=SHORT).reset(seed=seeds[1])[0])


def test_an_old_state_can_be_stepped_again_alone_or_in_any_batch(short):
    state = jax.tree.map(lambda it: it[-1], play(short.step, short.reset(KEY)[1], np.full(9, 9))[1])
    state = jax.device_put(state)
    before = np.array(state.words)
    branches = jax.vmap(short.step, (None, None, 0))(None, state, jnp.arange(14))
    assert len({row.tobytes() for row in np.asarray(branches[1].words)}) > 10
    for action in (13, 2):
        branch = jax.tree.map(itemgetter(action), branches)
        assert_same_trees(short.step(KEY, state, action), branch)
    assert_same_bits(state.words, before)
    assert_same_bits(jax.vmap(short.get_obs)(branches[1]), branches[0])


def test_states_can_be_selected_and_drawn_rules_go_with_them():
    env, _ = make(random_rules=DRAWN, observe_rules=True)
    one, other = (jax.vmap(env.reset)(keys)[1] for keys in jax.random.split(KEY, (2, 5)))
    mask, actions, step = np.arange(5)[:, None] % 2 == 0, np.full(5, 9), jax.vmap(env.step)
    expected = [step(None, states, actions)[0] for states in (one, other)]
    mixed = jax.tree.map(lambda a, b: jnp.where(mask, a, b), one, other)
    assert_same_bits(step(None, mixed, actions)[0], np.where(mask, *expected))


def test_while_loop_plays_each_env_to_its_own_end(short):
    def episode(seed):
        def step(carry):
            _, state, _, terminated, _, info = short.step(None, carry[0], 9)
            return state, terminated, info["score"]

        start = (short.reset_to(seed)[1], False, 0)
        return jax.lax.while_loop(lambda carry: ~carry[1], step, start)[2]

    scores, theirs = jax.jit(jax.vmap(episode))(seed_words(range(4))), AsteroidsEnv(rules=SHORT)
    for seed, score in enumerate(scores):
        theirs.reset(seed=seed)
        while not theirs.step(9)[2]:
            pass
        assert score == theirs.game.score


def test_threads_change_no_result():
    keys, actions = jax.random.split(KEY, 3001), np.random.default_rng(0).integers(0, 14, (3, 3001))
    results = []
    for threads in (1, 3):
        env, _ = make(num_threads=threads, random_rules=DRAWN, max_episode_steps=2)
        results.append(play(jax.vmap(env.step), jax.vmap(env.reset)(keys)[1], actions))
    assert_same_trees(*results)


def test_the_way_of_other_devices_gives_the_same_results(monkeypatch):
    def run():
        env, _ = make(max_episode_steps=3)
        observations, states = jax.vmap(jax.vmap(env.reset))(jax.random.split(KEY, (2, 3)))
        steps = play(jax.vmap(jax.vmap(env.step, (None, 0, None))), states, np.full((5, 2), 9))
        return observations, steps, jax.vmap(jax.vmap(env.get_obs))(states)

    expected = run()
    monkeypatch.setattr(_calls, "in_place", _calls.by_callback)
    assert_same_trees(run(), expected)


def test_a_gradient_passes_a_step_by():
    env, _ = make(action_set="continuous", reward={"ticks_alive": 1})
    state = env.reset(KEY)[1]
    gradient = jax.grad(lambda scale: scale * env.step(None, state, scale * jnp.ones(4) - 1)[2])
    assert gradient(0.5) == 4


def test_five_values_join_the_flags_and_params_set_the_limit():
    env, params = make(five_values=True)
    assert params.max_steps_in_episode == 27_000
    params = params.replace(max_steps_in_episode=3)
    state = env.reset(KEY, params)[1]
    *_, done, info = play(lambda *given: env.step(*given, params), state, np.zeros(6, int))
    assert done.tolist() == info["truncated"].tolist() == [False, False, True] * 2
    assert env.replay(state, [0] * 5, params).ticks == 12


def test_a_replay_never_outlasts_the_params_that_were_played():
    (env, usual), (fresh, _) = make(), make()
    params, actions = usual.replace(max_steps_in_episode=3), np.zeros(5, int)
    unknowing, knowing = env.reset(KEY)[1], env.reset(KEY, params)[1]
    states = play(lambda *given: env.step(*given, params), unknowing, actions)[1]
    assert fresh.replay(knowing, actions) == env.replay(unknowing, actions, params)
    assert fresh.replay(EnvState(states.words[2]), actions).ticks == 12
    with pytest.raises(ValueError, match="give replay the params that were played"):
        env.replay(unknowing, actions)
    assert env.replay(unknowing, actions, usual).ticks == 20
    assert env.replay(unknowing, actions[:2]).ticks == 8


def test_five_values_come_with_an_info_that_is_small_enough_to_keep_for_every_step():
    env, _ = make("Stick-v0", five_values=True)
    for step in (env.step, env.step_env):
        info = jax.eval_shape(step, None, env.reset(KEY)[1], jnp.zeros(4))[-1]
        assert {it.shape for it in jax.tree.leaves(info)} == {()}


def test_debug_nans_blames_no_valid_step_whatever_the_buffers_held(monkeypatch):
    zeros = np.zeros

    def dirty(shape, dtype):
        array = zeros(shape, dtype)
        array.reshape(-1).view(np.uint8)[:] = 255
        return array

    monkeypatch.setattr(_calls, "np", SimpleNamespace(**vars(np) | {"zeros": dirty}))
    monkeypatch.setattr(_calls, "in_place", _calls.by_callback)
    env, _ = make()
    state = env.reset(KEY)[1]
    results = _calls.call(env._native, "step", state.words, jnp.full(1, 9))
    assert not any(np.isnan(result).any() for result in results)
    with jax.debug_nans(), jax.disable_jit():
        observation, *_, info = env.step(None, state, 9)
    assert_same_bits(info["final_observation"], observation)


def test_a_jax_that_refuses_the_handlers_version_is_named_as_the_cause():
    script = """
import ctypes, jax
from asteroids_rl.jax import _calls, make
Words = ctypes.POINTER(ctypes.c_void_p)
@ctypes.CFUNCTYPE(ctypes.c_void_p, Words)
def too_old(frame):
    metadata = ctypes.cast(ctypes.cast(frame[1], Words)[3], ctypes.POINTER(ctypes.c_int))
    metadata[6] = metadata[7] = 0
_calls.xla_handler = lambda: jax.ffi.pycapsule(too_old)
make()[0].reset(jax.random.key(0))
"""
    assert "upgrade asteroids-rl, or install an older JAX" in python("-c", script).stderr


def test_step_env_leaves_an_ended_episode_as_it_is():
    env, _ = make(max_episode_steps=2, reward={"ticks_alive": 1})
    observations, states, rewards, _, info = play(env.step_env, env.reset(KEY)[1], np.full(4, 2))
    assert rewards.tolist() == [4, 4, 0, 0] and info["truncated"].tolist() == [0, 1, 1, 1]
    assert_same_trees((observations[3], states.words[3]), (observations[1], states.words[1]))


def test_each_episode_has_the_replay_that_the_gymnasium_env_makes():
    options = {"rules": SHORT, "repeat_action_probability": 0.3, "random_rules": DRAWN}
    (env, _), theirs = make(**options), AsteroidsEnv(**options)
    first, actions = env.reset_to(seed_words(5))[1], random_actions(theirs.action_space, 400)
    _, states, _, terminated, _, info = play(env.step, first, actions)
    start = 0
    for seed, end in zip((5, None), np.flatnonzero(terminated)[:2], strict=True):
        theirs.reset(seed=seed)
        for action in actions[start : end + 1]:
            theirs.step(action)
        replay = env.replay(first, actions[start:])
        assert replay.to_bytes() == theirs.replay().to_bytes()
        assert replay.score == info["score"][end]
        Replay.from_bytes(replay.to_bytes()).verify()
        first, start = EnvState(states.words[end]), end + 1
    assert [env.replay(first, actions[:count]).ticks for count in (0, 2)] == [0, 8]
    with pytest.raises(ValueError, match="first state, but this one is at tick 4"):
        env.replay(EnvState(states.words[0]), actions)
    with pytest.raises(ValueError, match="from 0 to 13, not 14"):
        env.replay(first, [14])


def assert_invalid(results, rows):
    observations, states, rewards, terminated, _, info = results
    assert np.array_equal(~info["valid"], rows) and np.array_equal(np.isnan(rewards), rows)
    assert terminated[rows].all() and not states.words[rows].any()
    assert not observations[rows].any() and not info["final_observation"][rows].any()


@pytest.mark.parametrize("obs_type", ["state", "pixels"])
def test_a_state_that_no_call_wrote_is_reported_and_spares_its_neighbours(obs_type):
    env, _ = make(obs_type=obs_type)
    real = np.asarray(env.reset(KEY)[1].words)
    rng = np.random.default_rng(0)
    flipped = np.tile(real, (40, 1))
    flipped[np.arange(40), np.arange(40)] ^= np.uint32(1) << rng.integers(0, 32, 40, np.uint32)
    foreign = make("Arcade-v0", obs_type=obs_type)[0].reset(KEY)[1].words
    noise = rng.integers(0, 2**32, (20, len(real)), np.uint32)
    words = np.vstack([0 * real, real, ~(0 * real), foreign, noise, flipped])
    step, actions = jax.vmap(env.step), np.full(len(words), 9)

    results = step(None, EnvState(words), actions)
    assert_invalid(results, np.arange(len(words)) != 1)
    assert_same_trees(jax.tree.map(lambda it: it[1], results), env.step(None, EnvState(real), 9))
    assert_invalid(step(None, results[1], actions), np.arange(len(words)) != 1)
    with pytest.raises(ValueError, match="no state of this env"):
        env.replay(EnvState(words[0]), [0])


@pytest.mark.parametrize(
    ("action_set", "actions"),
    [
        ("ale", [13, 14, -1, -(2**31)]),
        ("buttons", [[1, 0, 1, 0, 1], [0, 0, 2, 0, 0], [0.5, 0, 0, 0, 0], [0, 0, 0, 0, -1]]),
        ("continuous", [[np.inf, -7, 0, 0], [0, 0, 0, np.nan]]),
    ],
)
def test_an_action_that_the_gymnasium_env_refuses_is_reported(action_set, actions):
    env, _ = make(action_set=action_set)
    results = jax.vmap(env.step, (None, None, 0))(None, env.reset(KEY)[1], jnp.array(actions))
    assert_invalid(results, np.arange(len(actions)) > 0)


def test_mistakes_that_show_in_shapes_and_options_are_named(short):
    state = short.reset(KEY)[1]
    for error, message, mistake in [
        (TypeError, "must be integers", lambda: short.step(None, state, 1.0)),
        (ValueError, r"shape \(\), not \(2,\)", lambda: short.step(None, state, np.ones(2, int))),
        (ValueError, "needs vmap", lambda: short.step(None, EnvState(state.words[None]), 0)),
        (TypeError, "an EnvState", lambda: short.step(None, state.words, 0)),
        (ValueError, "seed_words", lambda: short.reset_to(3)),
        (ValueError, "a seed must be", lambda: seed_words(-1)),
        (ValueError, 'use "pixels"', lambda: make(obs_type="rgb")),
        (ValueError, "every player", lambda: make("Duel-v0", opponents="autopilot")),
        (TypeError, "frameskip", lambda: make(frame_skip=2)),
        (ValueError, "num_threads", lambda: make(num_threads=0)),
    ]:
        with pytest.raises(error, match=message):
            mistake()


def test_a_malformed_native_call_is_an_error(short):
    _calls.register()

    def call(task, words):
        results = [jax.ShapeDtypeStruct((words,), jnp.uint32)] * 2
        function = jax.ffi.ffi_call(_calls.TARGET, results)
        return jax.block_until_ready(function(seed_words(1), operation="reset", task=task))

    with pytest.raises(Exception, match="needs outputs of"):
        call(short._native.description, 3)
    with pytest.raises(Exception, match="cannot read the task"):
        call("{}", 3)


@pytest.mark.parametrize("action_set", ["ale", "buttons", "continuous"])
def test_spaces_hold_the_observations_and_their_own_samples(action_set):
    env, params = make(action_set=action_set)
    space = env.action_space(params)

    def try_one(key):
        action = space.sample(key)
        observation, *_, info = env.step(None, env.reset_to(seed_words(0))[1], action)
        is_inside = space.contains(action) & env.observation_space(params).contains(observation)
        return action, is_inside & info["valid"]

    actions, are_good = jax.jit(jax.vmap(try_one))(jax.random.split(KEY, 5))
    assert len(np.unique(actions)) > 1 and np.all(are_good)


def test_a_copy_of_an_env_takes_its_states(short):
    state = short.reset(KEY)[1]
    for other in (copy.deepcopy(short), pickle.loads(pickle.dumps(short))):
        assert_same_trees(other.step(None, state, 9), short.step(None, state, 9))


def test_two_devices_and_64_bit_mode():
    script = """
import jax, numpy as np
jax.config.update("jax_num_cpu_devices", 2)
jax.config.update("jax_enable_x64", True)
import asteroids_rl.jax
env, _ = asteroids_rl.jax.make()
def first_step(key, action):
    observation, *_, info = env.step(None, env.reset(key)[1], action)
    return observation, info["valid"]
keys, actions = jax.random.split(jax.random.key(0), 2), np.array([9, 2**32])
spread, batched = (over(first_step)(keys, actions) for over in (jax.pmap, jax.vmap))
print(np.array_equal(spread[0], batched[0]), np.asarray(spread[1]))
"""
    result = python("-c", script)
    assert result.stdout == "True [ True False]\n", result.stderr
