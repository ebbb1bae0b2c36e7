"""Export to Minari."""

import d3rlpy
import gymnasium as gym
import minari
import numpy as np
import pytest

from asteroids_rl import Agent, Game, Input, Replay, ReplayError, Rules, evaluate
from asteroids_rl.minari import export_dataset

DATASET = "asteroids/test-v0"
FIELDS = ("observations", "actions", "rewards", "terminations", "truncations")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    return tmp_path / "datasets"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "replays").mkdir()
    return tmp_path / "replays"


def play(env, seed, actions=None):
    """One live episode, of these actions or of random ones."""
    env.action_space.seed(0)
    observations, rows = [env.reset(seed=seed)[0]], []
    while not (rows and any(rows[-1][2:])):
        action = env.action_space.sample() if actions is None else actions[len(rows)]
        observation, *outcome, _ = env.step(action)
        observations.append(observation)
        rows.append((action, *outcome))
    return dict(zip(FIELDS, map(np.array, [observations, *zip(*rows, strict=True)]), strict=True))


def record(path, seed=0, **options):
    env = gym.make("AsteroidsRL/Classic-v0", **{"max_episode_ticks": 400, **options})
    live = play(env, seed)
    env.unwrapped.replay().save(path)
    return live


def assert_same(episode, live):
    for field in FIELDS:
        np.testing.assert_array_equal(getattr(episode, field), live[field], strict=True)


@pytest.mark.parametrize(
    "options",
    [
        {"max_episode_ticks": 108_000},
        {"obs_type": "objects", "action_set": "buttons", "rules": "dodge"},
        {"obs_type": "pixels", "repeat_action_probability": 0.25},
        {"obs_type": "pixels", "frame_stack": 1, "reward": {"ticks_alive": 0.1}},
        {"obs_type": "rgb", "screen_size": 64, "rules": Rules("arcade", ships=1, last_wave=2)},
    ],
)
def test_episodes_equal_the_live_ones_and_the_recovered_env_plays_them_again(folder, options):
    seeds = [0, 2**63, 2**64 - 1]
    lives = [record(folder / f"{i}.replay", seed, **options) for i, seed in enumerate(seeds)]
    export_dataset(folder, DATASET)

    dataset = minari.load_dataset(DATASET)
    assert dataset.total_steps == sum(len(live["actions"]) for live in lives)
    assert [it["seed"] for it in dataset.storage.get_episode_metadata(range(3))] == seeds
    env = dataset.recover_environment()
    assert dataset.observation_space == env.observation_space
    for episode, seed, live in zip(dataset, seeds, lives, strict=True):
        assert_same(episode, live)
        assert_same(episode, play(env, seed, episode.actions))


@pytest.mark.parametrize("options", [{}, {"max_episode_ticks": 401, "frameskip": 3}])
def test_d3rlpy_loads_the_dataset_with_an_env_that_plays_as_recorded(folder, options):
    live = record(folder / "a.replay", **{"max_episode_ticks": 108_000, **options})
    export_dataset(folder, DATASET)
    buffer, env = d3rlpy.datasets.get_minari(DATASET)
    (episode,) = buffer.episodes
    np.testing.assert_array_equal(episode.observations, live["observations"][:-1])
    np.testing.assert_array_equal(episode.actions[:, 0], live["actions"])
    np.testing.assert_equal(play(env, 0, live["actions"]), live)


def test_tilde_is_the_home_folder(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder.parent))
    live = record(folder / "a.replay")
    assert_same(export_dataset("~/replays", DATASET)[0], live)


def test_replays_of_different_observations_export_as_the_one_asked_for(folder):
    record(folder / "a.replay")
    live = record(folder / "b.replay", obs_type="pixels")
    with pytest.raises(ValueError, match=r"b\.replay has obs_type='pixels', but .*a\.replay"):
        export_dataset(folder, DATASET)
    assert_same(export_dataset(folder, DATASET, obs_type="pixels")[0], live)


def test_games_from_no_env_export_together_however_they_ended(folder):
    Agent("spin").record(1).save(folder / "a.replay")
    Agent("spin").record(2, max_ticks=50).save(folder / "b.replay")
    stopped = Game(seed=3)
    stopped.step(Input.FIRE)
    stopped.replay().save(folder / "c.replay")
    Game(seed=4).replay().save(folder / "d.replay")
    with pytest.warns(UserWarning, match=r"d\.replay: left out"):
        dataset = export_dataset(folder, DATASET, metadata={"author": "Ada"})
    endings = [(it.terminations[-1], it.truncations[-1]) for it in dataset]
    assert endings == [(True, False), (False, True), (False, True)]
    assert dataset[2].actions.tolist() == [[0, 0, 0, 1, 0]]
    assert minari.list_local_datasets()[DATASET]["author"] == ["Ada"]


def test_game_saved_in_mid_flight_and_at_its_end_is_one_episode(folder):
    whole = Agent("spin").record(1, max_ticks=200)
    whole.game_at(80).replay().save(folder / "a.replay")
    whole.game_at(200).replay().save(folder / "b.replay")
    with pytest.warns(
        UserWarning, match=r"a\.replay: left out, because its game is in .*b\.replay"
    ):
        dataset = export_dataset(folder, DATASET, metadata={"ref_min_score": 0, "ref_max_score": 9})
    assert (dataset.total_episodes, dataset.total_steps) == (1, 200)


def test_an_incomplete_file_is_refused_skipped_or_kept_as_asked(folder):
    for seed, name in enumerate("ab"):
        Agent("spin").record(seed).save(folder / f"{name}.replay")
    data = (folder / "b.replay").read_bytes()
    (folder / "b.replay").write_bytes(data[: -len(data) // 4])
    with pytest.raises(ReplayError, match=r"b\.replay: incomplete"):
        export_dataset(folder, DATASET)
    with pytest.warns(UserWarning, match=r"b\.replay: left out"):
        assert len(export_dataset(folder, "skipped-v0", incomplete="skip")) == 1
    kept = export_dataset(folder, "kept-v0", incomplete="keep")[1]
    assert (len(kept), kept.truncations[-1]) == (Replay.load(folder / "b.replay").ticks, True)


def test_a_failure_half_way_leaves_nothing(folder, home):
    record(folder / "a.replay")
    record(folder / "b.replay", rules={"ships": 2})
    with pytest.raises(ValueError, match=r"cannot mix rules: .*b\.replay has ships=2"):
        export_dataset(folder, DATASET)
    (folder / "b.replay").write_text("this is a letter, not a game")
    with pytest.raises(ReplayError, match=r"b\.replay"):
        export_dataset(folder, DATASET)
    assert list(home.iterdir()) == []


def test_an_existing_dataset_is_never_replaced(folder):
    live = record(folder / "a.replay")
    export_dataset(folder, DATASET)
    with pytest.raises(FileExistsError, match=DATASET):
        export_dataset(folder, DATASET, obs_type="objects")
    assert_same(minari.load_dataset(DATASET)[0], live)


@pytest.mark.parametrize("dataset_id", ["no-version", "two words-v0", ""])
def test_a_malformed_id_is_refused(folder, dataset_id):
    with pytest.raises(ValueError, match="a dataset id is like"):
        export_dataset(folder, dataset_id)


def test_episodes_say_where_they_came_from_and_the_dataset_has_reference_scores(folder):
    options = {"max_episode_ticks": 1200}
    results = {name: evaluate(name, "Arcade-v0", 20, **options) for name in ("random", "autopilot")}
    played = [
        results["autopilot"].replays[0],
        *evaluate("pretrained", "Arcade-v0", 1, **options).replays,
    ]
    for index, replay in enumerate(played):
        replay.save(folder / f"{index}.replay")
    with pytest.raises(ValueError, match=r"0\.replay: it was played on an evaluation's seed"):
        export_dataset(folder, DATASET)
    dataset = export_dataset(folder, DATASET, evaluation_games=True)
    assert dataset.action_space == gym.spaces.Discrete(14)
    labels = [(it["source"], it["score"]) for it in dataset.storage.get_episode_metadata([0, 1])]
    assert labels == [("autopilot", played[0].score), ("pretrained", played[1].score)]
    means = np.array([result.returns.mean() for result in results.values()])
    assert minari.get_normalized_score(dataset, means).tolist() == [0, 1]


def test_takeover_is_exported_from_the_takeover_on(folder):
    game = Agent("autopilot").record(1, max_ticks=900).game_at(900)
    before = game.score
    for _ in range(192):
        game.step(Input.FIRE | Input.LEFT)
    replay = game.replay()
    replay.metadata.update(source="takeover", takeover_tick=900)
    replay.save(folder / "a.replay")
    dataset = export_dataset(folder, DATASET, metadata={"ref_min_score": 0, "ref_max_score": 9})
    (label,) = dataset.storage.get_episode_metadata([0])
    assert (label["source"], label["first_tick"], dataset.total_steps) == ("takeover", 900, 192)
    assert label["score"] == game.score - before == dataset[0].rewards.sum() and before > 0
    assert dataset.storage.metadata["ref_max_score"] == 9


def test_dataset_of_a_duel_is_the_chosen_players(folder):
    rules = {"time_limit": 6, "ships": 9}
    env = gym.make("AsteroidsRL/Duel-v0", opponents="autopilot", rules=rules)
    play(env, 0, [0] * 90)
    (replay := env.unwrapped.replay()).save(folder / "duel.replay")
    dataset = export_dataset(folder, DATASET, player=1)
    assert_same(dataset[0], vars(replay.transitions(player=1)))
    [label] = dataset.storage.get_episode_metadata([0])
    assert (label["source"], label["score"]) == ("autopilot", replay.scores[1])
    assert replay.scores[1] != replay.score
    assert dataset.recover_environment().observation_space == env.observation_space
