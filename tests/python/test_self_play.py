"""The trainer in games of several players, and the duellist that it made."""

import json

import numpy as np
import pytest
from test_learning import TINY, few_games, shaken, trainer_for  # noqa: F401

from asteroids_rl import Policy, Replay, evaluate
from asteroids_rl._signals import Stop
from asteroids_rl.train import options, self_play, train


class Seats:
    def set_opponents(self, opponents, teammates):
        self.opponents, self.teammates = opponents, teammates


def test_pool_is_half_the_latest_self_and_half_selves_from_the_whole_run(monkeypatch):
    monkeypatch.setattr(self_play, "Agent", lambda update: update)
    seats = Seats()
    pool = self_play.Pool(seats)
    for update in range(1001):
        pool.follow(lambda update=update: update)
    earlier = list(range(0, 1000, 64))
    assert (seats.teammates, seats.opponents) == (1000, [1000] * len(earlier) + earlier)


@pytest.mark.parametrize(
    ("env", "obs_type"), [("Duel-v0", "state"), ("Teams-v0", "state"), ("Coop-v0", "full_state")]
)
def test_saved_policy_sees_the_other_players_as_the_network_does(env, obs_type):
    trainer = trainer_for(env, obs_type=obs_type)
    policy, envs, network = shaken(trainer), trainer.envs, trainer.network
    envs.reset(seed=0)
    for _ in range(40):
        seen = envs.step(envs.action_space.sample())[0]
    first, memory = np.ones((1, len(seen)), bool), np.zeros((len(seen), network.memory), "f4")
    outputs = network.outputs(trainer.learner.layers, network.inputs(seen)[None], memory, first)[0]
    np.testing.assert_allclose(policy.logits(seen, True), outputs[0], atol=1e-4)
    blind = seen.copy()
    blind[:, -12:] = 0
    assert not np.allclose(policy.logits(blind, True), outputs[0], atol=1e-4)


def test_duel_is_learnt_against_earlier_selves_and_never_against_the_autopilot(tmp_path):
    trainer = trainer_for("Duel-v0")
    list(trainer.learn(tmp_path, options.budget(None, 20_000), Stop()))
    met = {trainer.envs.replay(slot).metadata["agents"][1] for slot in range(TINY["num_envs"])}
    assert len(met) > 2 and all(name.startswith("policy-") for name in met)


def test_run_leaves_a_duellist_and_a_duel_and_reports_on_the_autopilot(tmp_path, capsys):
    folder = train(env="Duel-v0", steps=512, hyperparameters=TINY, output=tmp_path / "run")
    assert "against the autopilot, won" in capsys.readouterr().out
    assert Policy.load(folder).rules.players == 2
    assert Replay.load(folder / "best.replay").metadata["agents"] == [None, "autopilot"]
    assert json.loads((folder / "settings.json").read_text())["reward"]["wins"] > 0


def test_duellist_beats_the_autopilot():
    assert evaluate("duellist", "Duel-v0", 100).report["won"] >= 60
