"""Programs on several devices, with gymnax's CartPole beside our envs as the reference."""

import gymnax
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import AxisType, NamedSharding, PartitionSpec

from asteroids_rl.jax import _calls, make

KEYS = jax.random.split(jax.random.key(0), 4)
SPLIT, WHOLE = PartitionSpec("devices"), PartitionSpec()


@pytest.fixture(params=["CartPole", "Classic", "Duel", "by callback"])
def rollout(request, monkeypatch):
    """From each env's key to its observations, through an episode's end."""
    if request.param == "by callback":
        monkeypatch.setattr(_calls, "in_place", _calls.by_callback)
    if request.param == "CartPole":
        env, action = gymnax.make("CartPole-v1")[0], 1
    elif request.param == "Duel":
        env, action = make("Duel-v0", max_episode_steps=3)[0], {"player_0": 9, "player_1": 2}
    else:
        env, action = make(max_episode_steps=3)[0], 9

    def one(key):
        def step(state, _):
            observations, state, *_ = env.step(key, state, action)
            return state, jax.tree.leaves(observations)[0]

        state = env.reset(key)[1]
        if request.param == "CartPole":
            # Its clock begins as a constant, which a scan over varying states refuses.
            state = step(state, None)[0]
        return jax.lax.scan(step, state, length=5)[1]

    return jax.vmap(one)


def mesh_and_keys(kind):
    mesh = jax.make_mesh((2,), ("devices",), axis_types=(kind,))
    return mesh, jax.device_put(KEYS, NamedSharding(mesh, SPLIT))


@pytest.mark.parametrize("kind", [AxisType.Auto, AxisType.Explicit])
def test_a_gradient_under_shard_map_is_summed_over_the_devices(rollout, kind):
    gradient = jax.grad(lambda weight, keys: ((weight * rollout(keys)) ** 2).sum())
    mesh, keys = mesh_and_keys(kind)
    sharded = jax.shard_map(gradient, mesh=mesh, in_specs=(WHOLE, SPLIT), out_specs=WHOLE)
    expected = jax.jit(gradient)(0.5, KEYS)
    for shard in jax.jit(sharded)(0.5, keys).addressable_shards:
        np.testing.assert_allclose(shard.data, expected, rtol=1e-4)


@pytest.mark.parametrize("rollout", ["Classic", "Duel"], indirect=True)
@pytest.mark.parametrize("kind", [AxisType.Auto, AxisType.Explicit])
def test_envs_that_are_sharded_by_a_mesh_play_as_on_one_device(rollout, kind):
    mesh, keys = mesh_and_keys(kind)
    with jax.set_mesh(mesh):
        observations = jax.jit(rollout)(keys)
    np.testing.assert_allclose(observations, jax.jit(rollout)(KEYS), atol=1e-6)


def test_sharded_states_stay_on_their_devices_with_no_mesh_set():
    env, (mesh, keys) = make()[0], mesh_and_keys(AxisType.Explicit)
    states, step = jax.vmap(env.reset)(keys)[1], jax.jit(jax.vmap(env.step, (None, 0, None)))
    assert jax.typeof(step(None, states, 9)[1].words).sharding.spec[0] == "devices"
    assert "all-gather" not in step.lower(None, states, 9).compile().as_text()

    actions = jax.device_put(jnp.arange(4), NamedSharding(mesh, SPLIT))
    with jax.set_mesh(mesh):
        branches = jax.vmap(lambda it: env.step(None, env.reset(jax.random.key(0))[1], it)[0])
        sharded = branches(actions)
    np.testing.assert_array_equal(sharded, branches(jnp.arange(4)))
