"""The pytest plugin, and the golden helpers behind it."""

import sys

import numpy as np
import pytest

from asteroids_rl import Agent, AsteroidsEnv, Game, Policy, Replay, evaluate
from asteroids_rl.testing import assert_plays_golden, record_golden, rerecord_golden

pytest_plugins = ["pytester"]

NOOP, FIRE, UPFIRE, RIGHTFIRE = 0, 1, 8, 9


def reactive(observation):
    return int(abs(float(observation.sum())) * 100) % 14


def switching(first, step, then):
    actions = iter([first] * step)
    return lambda _: next(actions, then)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "goldens" / "one.replay"


def test_every_replay_below_a_collected_folder_is_a_test(pytester):
    for name in ["a.replay", "deep/b.REPLAY"]:
        record_golden("random", pytester.path / name, max_episode_ticks=200)
    pytester.runpytest().assert_outcomes(passed=2)


def test_the_results_in_runs_are_tests_only_if_named(pytester):
    for name in ["runs/eval/a.replay", "tests/runs/b.replay"]:
        record_golden("random", pytester.path / name, max_episode_ticks=200)
    pytester.runpytest().assert_outcomes(passed=1)
    pytester.runpytest("runs", "tests").assert_outcomes(passed=2)


def test_results_elsewhere_are_tests_only_if_named_or_golden_or_among_the_tests(pytester):
    evaluate("random", episodes=2, max_episode_ticks=8, output="results/mine")
    with AsteroidsEnv(record_dir="games") as env:
        env.reset(seed=0), env.step(0)
    pytester.mkdir("trained").joinpath("checkpoint.npz").touch()
    env.replay().save("trained/best.replay")
    pytester.runpytest().assert_outcomes()
    pytester.runpytest(".").assert_outcomes()
    pytester.runpytest("results", "games", "trained").assert_outcomes(passed=4)

    evaluate("random", episodes=2, max_episode_ticks=8, output="tests/data")
    env.replay().golden().save("results/episode-000000.replay")
    (pytester.path / "results" / "episode-000001.replay").write_text("a golden that was damaged")
    pytester.runpytest().assert_outcomes(passed=3, failed=1)


def test_a_project_with_no_replays_does_not_pay_for_importing_the_package(pytester):
    pytester.makepyfile("""
        import sys
        def test_it(pytestconfig):
            assert pytestconfig.pluginmanager.has_plugin("asteroids_rl")
            assert not {"asteroids_rl", "gymnasium", "numpy"} & set(sys.modules)
    """)
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_bad_replays_fail_with_their_cause_and_no_traceback(pytester):
    data = Agent("random").record(1, max_ticks=2000).to_bytes()
    (pytester.path / "cut.replay").write_bytes(data[:-5])
    (pytester.path / "text.replay").write_text("this is a letter, not a game")
    result = pytester.runpytest()
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(
        ["*_ cut.replay _*", "incomplete: *", "*_ text.replay _*", "not an asteroids-rl replay"],
        consecutive=True,
    )


def test_macos_attribute_files_are_no_tests(pytester):
    record_golden("random", pytester.path / "x.replay", max_episode_ticks=8)
    (pytester.path / "._x.replay").write_bytes(b"\0\5\26\7")
    pytester.runpytest().assert_outcomes(passed=1)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses such names")
def test_file_names_cannot_drive_the_terminal(pytester):
    (pytester.path / "\x1b[2J\u202e.replay").write_text("no game")
    result = pytester.runpytest("-vv", "--color=no")
    result.assert_outcomes(failed=1)
    assert not set(result.stdout.str()) & set("\x1b\u202e")


def test_only_the_flag_records_a_golden_again(pytester):
    path = pytester.path / "mine.replay"
    record_golden(lambda _: FIRE, path, max_episode_ticks=100)
    before = path.read_bytes()
    pytester.makepyfile("def test_it(check_golden): check_golden(lambda _: 0, 'mine.replay')")

    pytester.runpytest().assert_outcomes(passed=1, failed=1)
    assert path.read_bytes() == before
    pytester.runpytest("--rerecord-goldens").stdout.fnmatch_lines(["mine.replay: recorded again"])
    pytester.runpytest().assert_outcomes(passed=2)
    pytester.runpytest("--rerecord-goldens").stdout.no_fnmatch_line("*recorded again")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"obs_type": "pixels", "screen_size": 32, "frameskip": 3, "max_episode_ticks": 301},
        {"repeat_action_probability": 0.25, "rules": "arcade", "seed": 2**64 - 1},
        {"terminal_on_life_loss": True},
    ],
)
def test_a_function_plays_its_own_golden_under_the_stored_options(path, options):
    assert record_golden(reactive, path, **options).ticks > 0
    assert_plays_golden(reactive, path)
    assert not rerecord_golden(reactive, path)
    with pytest.raises(AssertionError):
        assert_plays_golden(lambda _: NOOP, path)


def test_a_changed_agent_is_told_the_first_tick_that_differs(path):
    record_golden(lambda _: FIRE, path, max_episode_ticks=200)
    message = r"at tick 41 the agent plays THRUST\|FIRE, but the golden has FIRE"
    with pytest.raises(AssertionError, match=message):
        assert_plays_golden(switching(FIRE, 10, UPFIRE), path)


def test_a_built_in_agent_is_checked_by_name_or_as_an_object(path):
    record_golden("autopilot", path, seed=3, max_episode_ticks=600)
    assert_plays_golden(Agent("autopilot"), path)
    with pytest.raises(AssertionError, match="at tick"):
        assert_plays_golden("spin", path)


def test_a_sampling_policy_plays_the_same_however_often_it_was_called(path, tmp_path):
    policy = Policy.from_layers([(np.zeros((160, 14)), np.zeros(14))])
    record_golden(policy, path, max_episode_ticks=600)
    policy(np.zeros(160, np.float32))
    assert_plays_golden(policy, path)
    policy.save(tmp_path / "policy.npz")
    assert_plays_golden(tmp_path / "policy.npz", path)


def test_an_unfinished_episode_keeps_its_length_and_notes_when_recorded_again(tmp_path):
    env, path = AsteroidsEnv(), tmp_path / "part.replay"
    env.reset(seed=1)
    for _ in range(10):
        env.step(FIRE)
    replay = env.replay()
    replay.metadata["note"] = "the opening"
    replay.save(path)
    assert_plays_golden(lambda _: FIRE, path)
    assert rerecord_golden(lambda _: RIGHTFIRE, path)
    assert (Replay.load(path).ticks, Replay.load(path).metadata["note"]) == (40, "the opening")


def test_an_episode_ended_by_a_lost_ship_is_recorded_again_to_its_new_end(path, tmp_path):
    old = record_golden(lambda _: NOOP, path, terminal_on_life_loss=True)
    new = record_golden(lambda _: UPFIRE, tmp_path / "new.replay", terminal_on_life_loss=True)
    assert new.ticks > old.ticks
    rerecord_golden(lambda _: UPFIRE, path)
    assert Replay.load(path) == new


def test_a_built_in_agent_plays_such_an_episode_to_its_new_end_too(path):
    old = record_golden(lambda _: NOOP, path, terminal_on_life_loss=True)
    assert Agent("autopilot").record_like(old).ticks > old.ticks + 4


def test_a_function_that_presses_buttons_at_every_tick_has_a_golden(path):
    options = {"frameskip": 1, "action_set": "buttons", "max_episode_ticks": 20}
    record_golden(lambda _: [0, 0, 0, 1, 0], path, **options)
    assert_plays_golden(lambda _: [0, 0, 0, 1, 0], path)


def test_an_incomplete_golden_passes_no_agent(path):
    record_golden("spin", path, max_episode_ticks=2000)
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(AssertionError, match="incomplete"):
        assert_plays_golden("spin", path)


def test_recording_overwrites_nothing_and_checking_creates_nothing(path):
    with pytest.raises(FileNotFoundError, match="record_golden"):
        assert_plays_golden("spin", path)
    record_golden("spin", path, max_episode_ticks=10)
    with pytest.raises(FileExistsError):
        record_golden("random", path)


def test_env_options_belong_to_functions_alone(path):
    with pytest.raises(TypeError, match="frameskip"):
        record_golden("spin", path, frameskip=2)
    record_golden("spin", path, max_episode_ticks=10)
    with pytest.raises(ValueError, match="came from no env"):
        assert_plays_golden(reactive, path)


def test_a_golden_with_no_ticks_passes_no_agent(tmp_path):
    Game(seed=1).replay().save(tmp_path / "none.replay")
    with pytest.raises(AssertionError, match="nothing to check"):
        assert_plays_golden("spin", tmp_path / "none.replay")


def test_an_agent_whose_game_ends_early_does_not_pass(path):
    golden = record_golden(lambda _: FIRE, path, max_episode_ticks=200)
    golden.metadata["env"]["max_episode_ticks"] = 100
    golden.save(path)
    with pytest.raises(AssertionError, match="ends at tick 100, but the golden has 200"):
        assert_plays_golden(lambda _: FIRE, path)


@pytest.mark.parametrize(
    ("first", "second"), [("spin", "random"), (reactive, "pretrained"), ("pretrained", reactive)]
)
def test_only_the_kind_of_agent_that_played_a_golden_records_it_again(path, first, second):
    golden = record_golden(first, path, max_episode_ticks=40)
    with pytest.raises(ValueError, match="it was played by"):
        rerecord_golden(second, path)
    assert Replay.load(path) == golden


def test_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    record_golden(lambda _: FIRE, "~/a.replay", max_episode_ticks=8)
    assert rerecord_golden(lambda _: NOOP, "~/a.replay")
    assert_plays_golden(lambda _: NOOP, "~/a.replay")
    assert list(tmp_path.rglob("*.replay")) == [tmp_path / "home" / "a.replay"]
