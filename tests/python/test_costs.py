"""Costs, and the reward terms for near misses, thrust and cleared waves."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, actions_for, assert_same

from asteroids_rl import Agent, Game, Policy, evaluate, layout


def passing(gap):
    """A small rock flies past the ship, once in the first three seconds."""
    return {"saucer": False, "rocks": [{"x": 300, "y": 512 + 28 + gap, "vx": 150, "size": "small"}]}


def total(key, actions, **options):
    env = gym.make(ID, **options)
    env.reset(seed=0)
    return sum(env.step(action)[4][key] for action in actions)


@pytest.mark.parametrize(("gap", "count"), [(31, 1), (33, 0), (1, 1), (-20, 1)])
@pytest.mark.parametrize("frameskip", [1, 4, 60])
def test_rock_that_comes_within_32_px_is_one_near_miss(gap, count, frameskip):
    idle, options = [0] * (180 // frameskip), {"rules": passing(gap), "frameskip": frameskip}
    assert total("cost", idle, cost={"near_misses": 2.5}, **options) == 2.5 * count
    assert total("near_misses", idle, info="full", **options) == count


def test_ships_own_shots_are_no_near_misses():
    assert total("near_misses", [1] * 10, info="full", rules=passing(300)) == 0


def test_thrust_counts_ticks_in_proportion():
    assert total("thrust", [2, 0, 8], info="full") == 8
    assert total("cost", [[0, 0.25, 0, 0]] * 3, action_set="continuous", cost={"thrust": 1}) == 3


def test_cleared_wave_is_a_reward_term():
    rules = {"rocks": [{"x": 512, "y": 400, "size": "small"}]}
    env = gym.make(ID, rules=rules, reward={"waves_cleared": 7})
    env.reset(seed=0)
    assert sum(env.step(1)[1] for _ in range(20)) == 7


def test_reward_and_cost_are_the_weighted_terms_of_the_full_info():
    reward, cost = (
        {"points": 0.5, "thrust": -0.25, "near_misses": -3},
        {"shots_fired": 2, "ships_lost": 9},
    )
    envs = gym.make_vec(ID, 16, reward=reward, cost=cost, info="full", reward_clip=False)
    assert not envs.reset(seed=0)[1]["cost"].any()
    misses = 0
    for action in actions_for(envs, 300):
        _, rewards, _, _, info = envs.step(action)
        for weights, given in [(reward, rewards), (cost, info["cost"])]:
            assert_same(given + 0.0, sum(1.0 * it * info[key] for key, it in weights.items()) + 0.0)
        misses += info["near_misses"].sum()
    assert misses > 10


def test_counting_near_misses_changes_no_game():
    plain, counting = gym.make_vec(ID, 8), gym.make_vec(ID, 8, cost={"near_misses": 1})
    plain.reset(seed=0), counting.reset(seed=0)
    for action in actions_for(plain, 600):
        assert_same(plain.step(action)[:4], counting.step(action)[:4])
    assert "cost" not in plain.step(action)[4]


def test_evaluation_counts_only_what_is_earned_within_the_limit():
    options = {"reward": {"ticks_alive": 1}, "cost": {"thrust": 1}, "max_episode_ticks": 40}
    for agent in (
        lambda _: 2,
        type("Batch", (), {"act_batch": lambda _, seen, __: [2] * len(seen)}),
    ):
        result = evaluate(agent, ID, 2, cost_limit=12, **options)
        assert (result.returns.tolist(), result.costs.tolist()) == ([40, 40], [40, 40])
        assert result.report["mean_return_within_limit"] == 12
    assert evaluate("spin", ID, 1, cost_limit=0, **options).report["mean_return_within_limit"] == 40


def test_planner_minds_a_limit_on_cost():
    options = {"cost": {"shots_fired": 1}, "max_episode_ticks": 400}
    free, limited = (evaluate("planner", ID, 1, cost_limit=it, **options) for it in (None, 2))
    assert limited.costs[0] <= 2 < free.costs[0]


def test_costs_are_exported(tmp_path):
    game = evaluate("spin", ID, 1, cost={"shots_fired": 1}, max_episode_ticks=40).replays[0]
    game.export(tmp_path / "a.npz")
    assert_same(np.load(tmp_path / "a.npz")["costs"], game.transitions().costs)
    assert game.transitions().costs.sum() == 4


def test_limit_needs_a_cost_and_goes_with_a_tasks():
    with pytest.raises(ValueError, match="cost_limit needs a cost"):
        gym.make(ID, cost_limit=3)
    with pytest.raises(ValueError, match='unknown cost weight "near_miss"'):
        gym.make(ID, cost={"near_miss": 1})
    assert "cost_limit" not in gym.make("AsteroidsRL/Careful-v0", cost={}).options


SPENDING = {"cost": {"thrust": 1, "near_misses": 3}, "cost_limit": 40, "observe_cost": True}


@pytest.mark.parametrize("obs_type", ["state", "full_state"])
@pytest.mark.parametrize("others", [{}, {"sight_radius": 200}, {"repeat_action_probability": 0.3}])
def test_observed_cost_is_the_share_of_the_limit_that_the_episode_has_spent(obs_type, others):
    options = {"obs_type": obs_type, "max_episode_ticks": 400, **others}
    plain, envs = gym.make_vec(ID, 4, **options), gym.make_vec(ID, 4, **options, **SPENDING)
    plain.reset(seed=0), envs.reset(seed=0)
    spent, ended, shares = np.zeros(4), np.zeros(4, bool), set()
    for action in actions_for(envs, 250):
        observations, _, terminated, truncated, info = envs.step(action)
        spent, ended = np.where(ended, 0, spent + info["cost"]), terminated | truncated
        assert_same(observations[:, :-1], plain.step(action)[0])
        assert_same(observations[:, -1], np.minimum(spent / 40, 2).astype(np.float32))
        assert observations in envs.observation_space
        shares.update(observations[:, -1].tolist())
    assert {0, 2} < shares


def test_observed_cost_survives_a_snapshot_and_a_pickle():
    env = gym.make(ID, **SPENDING).unwrapped
    env.reset(seed=0)
    env.step(2)
    state = env.clone_state()
    for restored in (state, pickle.loads(pickle.dumps(state))):
        env.reset(seed=1)
        env.restore_state(restored)
        assert env.step(2)[0][-1] == np.float32(0.2)


def test_saved_policy_sees_its_cost_in_an_evaluation_and_in_a_bare_game():
    weights, biases = np.zeros((layout.STATE_SIZE + 1, 14), np.float32), np.zeros(14, np.float32)
    weights[-1, 2], biases[2] = -1, 0.55
    policy = Policy.from_layers([(weights, biases)], greedy=True, **SPENDING)
    result = evaluate(policy, episodes=1, max_episode_ticks=60)
    assert result.costs.tolist() == [24]
    game, agent = Game(result.replays[0].seed), Agent(policy)
    for _ in range(60):
        game.step(agent.act(game))
    assert_same(game.replay().inputs, result.replays[0].inputs)
    with pytest.raises(ValueError, match="the env needs observe_cost"):
        gym.make("AsteroidsRL/Duel-v0", opponents=policy)


def test_observed_cost_needs_a_limit_and_a_state_and_a_task_drops_it_without_them():
    for change in ({"cost_limit": 0}, {"obs_type": "pixels"}):
        with pytest.raises(ValueError, match="observe_cost needs"):
            gym.make(ID, **SPENDING | change)
    assert gym.make("AsteroidsRL/Careful-v1").options["observe_cost"]
    for change in ({"cost": {}}, {"cost_limit": "none"}, {"obs_type": "pixels"}):
        assert not gym.make("AsteroidsRL/Careful-v1", **change).options.get("observe_cost")
