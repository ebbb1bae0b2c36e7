"""Ids, task files, and the keywords that change them."""

import json
from collections import UserDict, UserList
from pathlib import Path
from types import MappingProxyType

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, asteroids

from asteroids_rl import Agent, AsteroidsEnv, Policy, Replay, Rules, evaluate

TASK = """
frameskip = 2
obs_type = "pixels"
screen_size = 32

[reward]
ships_lost = -1

[rules]
preset = "arcade"
ships = 1
"""


def rules_of(env):
    env.reset(seed=0)
    return env.unwrapped.game.rules


@pytest.mark.parametrize("name", ["Arcade", "Dodge", "Clear"])
def test_dict_changes_the_ids_own_rules(name):
    changes, id = {"first_wave_rocks": 2}, f"AsteroidsRL/{name}-v0"
    expected = Rules(name.lower(), **changes)
    assert rules_of(gym.make(id, rules=changes)) == expected
    envs = gym.make_vec(id, 2, rules=changes)
    envs.reset(seed=0)
    assert envs.game_of(1).rules == expected
    assert evaluate("spin", id, 1, rules=changes, max_episode_ticks=4).replays[0].rules == expected


def test_dict_changes_a_policys_own_rules():
    policy = Policy.from_layers([(np.zeros((160, 14)), np.zeros(14))], rules="arcade")
    assert Agent(policy).record(1, {"ships": 1}, max_ticks=4).rules == Rules("arcade", ships=1)


def test_task_file_gives_what_its_keywords_give_and_keywords_change_it(tmp_path):
    (tmp_path / "task.toml").write_text(TASK)
    env = gym.make(ID, task=tmp_path / "task.toml")
    twin = gym.make(ID, frameskip=2, obs_type="pixels", screen_size=32, reward={"ships_lost": -1})
    assert env.options == twin.options and rules_of(env) == Rules("arcade", ships=1)
    changed = AsteroidsEnv(task=tmp_path / "task.toml", obs_type="state", rules={"ships": 2})
    assert (changed.options["frameskip"], changed.observation_space.shape) == (2, (160,))
    assert rules_of(changed) == Rules("arcade", ships=2)
    played = evaluate("spin", tmp_path / "task.toml", 1, obs_type="state")
    assert played.report["options"] == changed.options and played.returns.tolist() == [-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nships = 1", "line 2: ships belongs under [rules]"),
        ("\nframe_skip = 2", 'line 2: unknown option "frame_skip"; did you mean "frameskip"'),
        ("\nframeskip = 0", "line 2: frameskip must be from 1 to 600"),
        ("[rules]\n\nships = -1", "line 3: ships must be a whole number"),
        ("rules = 'arcad'", 'line 1: unknown preset "arcad"'),
        ("[reward]\npoint = 1", 'did you mean "points"'),
        ("reward_clip = True", "line 1: `reward_clip = True` is not TOML"),
    ],
)
def test_bad_task_file_names_its_line_and_cause(tmp_path, text, message):
    (tmp_path / "task.toml").write_text(text)
    result = asteroids("eval", "--agent", "spin", "--env", "task.toml", cwd=tmp_path)
    assert result.returncode == 2 and "task.toml: " in result.stderr and message in result.stderr


def test_any_mapping_or_sequence_serves():
    rocks = UserList([MappingProxyType({"x": 1, "y": 2})])
    env = gym.make(ID, reward=UserDict(rocks_hit=2), rules=UserDict(rocks=rocks))
    assert env.options["reward"]["rocks_hit"] == 2
    assert rules_of(env) == Rules(rocks=[{"x": 1, "y": 2}]) == Rules(UserDict(rocks=rocks))
    envs = gym.make_vec(ID, 2, max_episode_steps=-1)
    options = MappingProxyType({"rules": UserList([UserDict(ships=7), None])})
    _, info = envs.reset(seed=UserList([4, 5]), options=options)
    assert (info["seed"].tolist(), info["lives"].tolist()) == ([4, 5], [7, 4])
    assert "max_episode_steps" not in envs.options


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_spec_is_json_whatever_form_the_keywords_had(make, tmp_path):
    rules = Rules("arcade", ammo=3, extra_ship_every=None, rocks=[{"x": 1, "y": 2}])
    env = make(ID, rules=rules, record_dir=tmp_path, reward=UserDict(points=np.float32(2)))
    kwargs = json.loads(env.spec.to_json())["kwargs"]
    assert (Rules(kwargs["rules"]), kwargs["reward"]) == (rules, {"points": 2})
    assert make(gym.envs.registration.EnvSpec.from_json(env.spec.to_json())).options == env.options


def test_tilde_is_the_home_folder_in_every_path(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    env = gym.make(ID, record_dir="~/x")
    (tmp_path / "home" / "rules.toml").write_text("ships = 2")
    (tmp_path / "home" / "task.toml").write_text("frameskip = 2")
    env.reset(options={"rules": "~/rules.toml"}), env.step(0), env.close()
    (path,) = Replay.find("~/x")
    Replay.load(path).save("~/a.replay")
    Replay.load(Path("~/a.replay")).export("~/a.png", size=16)
    Policy.load("pretrained").save("~/p.npz")
    Policy.load("~/p.npz"), Agent("~/p.npz"), gym.make(ID, task="~/task.toml")
    evaluate("~/p.npz", episodes=1, output="~/eval", max_episode_ticks=4)
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    assert len(list((tmp_path / "home").iterdir())) == 7
