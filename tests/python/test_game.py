"""Game, Rules and Replay."""

import signal
import time

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, ROOT, asteroids

from asteroids_rl import Agent, Game, Input, Replay, ReplayError, Rules


def test_game_steps_tells_events_and_describes_itself():
    game = Game(seed=42, rules="classic")
    (event,) = game.step(Input.THRUST | Input.FIRE)
    state = game.state()
    assert (game.tick, game.score, game.lives, game.wave, game.over) == (1, 0, 4, 1, False)
    assert (event["type"], state["saucer"], len(state["rocks"])) == ("shot_fired", None, 4)
    assert state["ship"]["vy"] == pytest.approx(-2, abs=0.01) and state["shots"][0][
        "vy"
    ] == pytest.approx(-202, abs=1)
    for thing in [state["ship"], *state["rocks"], *state["shots"]]:
        assert thing.keys() >= {"id", "x", "y", "vx", "vy", "radius"}
    with pytest.raises(ValueError, match="input must be"):
        game.step(32)


def test_game_at_goes_on_and_keeps_the_first_inputs(tmp_path):
    replay = Agent("autopilot").record(3, max_ticks=900)
    game = replay.game_at(600)
    game.step(Input.LEFT)
    branch = game.replay()
    branch.metadata["score"] = np.float32(1.5)
    branch.save(tmp_path / "é.replay")
    loaded = Replay.load(tmp_path / "é.replay")
    loaded.verify()
    assert loaded.inputs.tolist() == [*replay.inputs[:600], 1]
    assert (loaded.seed, loaded.complete, loaded.end_reason, loaded.metadata) == (
        3,
        True,
        "stopped",
        {"score": 1.5},
    )
    with pytest.raises(ValueError, match="from 0 to 900"):
        replay.game_at(901)


def test_bad_replay_raises_the_usual_exception(tmp_path):
    data = Agent("random").record(1).to_bytes()
    with pytest.raises(FileNotFoundError, match="nothing"):
        Replay.load(tmp_path / "nothing")
    with pytest.raises(ReplayError, match="not an asteroids-rl replay"):
        Replay.from_bytes(b"hello")
    with pytest.raises(ReplayError, match="damaged at byte"):
        Replay.from_bytes(data[:600] + bytes([data[600] ^ 1]) + data[601:])
    part = Replay.from_bytes(data[:-1])
    assert (part.complete, part.end_reason) == (False, None)
    with pytest.raises(ReplayError, match="incomplete"):
        part.verify()


def test_rules_come_from_names_files_and_keywords_alike(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(
        b'\xef\xbb\xbfpreset = "arcade"\r\nshot_life = 1\r\nextra_ship_every = "none"\r\n'
    )
    rules = Rules("arcade", shot_life=np.float32(1), extra_ship_every=None)
    assert (
        Rules(path)
        == Rules(str(path))
        == Rules.from_toml(rules.to_toml())
        == eval(repr(rules))
        == rules
    )
    assert (rules.shot_life, rules.extra_ship_every, rules.gun, rules.name) == (
        1,
        None,
        True,
        "custom",
    )
    assert Game(0, path).rules == rules != Rules.arcade()
    path.write_text("")
    with pytest.raises(ValueError, match="is empty"):
        Rules(path)
    with pytest.raises(ValueError, match='did you mean "ship_thrust"'):
        Rules(thrust=1)
    with pytest.raises(ValueError, match="ship_radius must be from 1 to 128 px, not 0"):
        Rules(ship_radius=0)


def test_autopilot_reaches_late_waves_and_random_never_jumps():
    for rules in ("classic", "arcade"):
        replay = Agent("autopilot").record(0, rules, max_ticks=36_000)
        assert replay.game_at(replay.ticks).wave >= 6
    assert not (Agent("random").record(0).inputs & Input.HYPERSPACE).any()


def test_planner_does_not_see_the_random_future():
    game = Game(seed=1)
    games = [game.copy(reseed=seed) for seed in (1, 2)]
    planners = [Agent("planner"), Agent("planner")]
    ticks = 0
    while games[0].state()["rocks"] == games[1].state()["rocks"]:
        one, other = (planner.act(game) for planner, game in zip(planners, games, strict=True))
        assert one == other
        games[0].step(one), games[1].step(other)
        ticks += 1
    assert ticks > 20 and games[0].score > 0


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="this platform has no timer signal")
@pytest.mark.parametrize("call", ["rollouts", "record", "export"])
def test_ctrl_c_stops_a_long_call_and_leaves_its_object_usable(call, tmp_path):
    env = gym.make(ID, frameskip=600, rules=Rules(ships=1000))
    env.reset(seed=0)
    replay, plans = Agent("autopilot").record(1), np.zeros((100_000, 100), np.int32)
    # Each would take minutes.
    calls = {
        "rollouts": lambda: env.rollouts(plans),
        "record": lambda: Agent("planner").record(1, Rules(ships=1000), max_ticks=10**7),
        "export": lambda: replay.export(tmp_path / "film.apng", size=2048),
    }
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        calls[call]()
    signal.signal(signal.SIGALRM, previous)
    assert time.monotonic() - start < 20
    assert env.step(0)[4]["lives"] > 0 and list(tmp_path.iterdir()) == []


def test_golden_replays_verify():
    paths = Replay.find(ROOT / "replays")
    assert len(paths) >= 5
    for path in paths:
        Replay.load(path).verify()
    assert asteroids("verify", ROOT / "replays").stdout.endswith(
        f"{len(paths)} ok, 0 failed, 0 unreadable\n"
    )
