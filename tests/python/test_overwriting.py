"""Good work is never overwritten."""

import numpy as np
import pytest
from helpers import asteroids

from asteroids_rl import Agent, Game, Input, Policy, Replay

REPLAY = Agent("spin").record(1, max_ticks=8)
WRITERS = {
    "replay": REPLAY.save,
    "policy": Policy.load("pretrained").save,
    "transitions": REPLAY.export,
}
OTHERS = {
    "checkpoint": lambda path: np.savez(path, np.zeros(3), settings=np.array("{}")),
    "rules": lambda path: path.write_text("ships = 1"),
}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("new", WRITERS)
@pytest.mark.parametrize("old", WRITERS | OTHERS)
def test_a_file_is_replaced_only_by_one_of_its_kind(tmp_path, old, new):
    (WRITERS | OTHERS)[old](tmp_path / "x.npz")
    before = contents(tmp_path)
    if old == new:
        WRITERS[new](tmp_path / "x.npz")
    else:
        with pytest.raises(FileExistsError, match=r"x\.npz: will not replace"):
            WRITERS[new](tmp_path / "x.npz")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("command", "old"),
    [
        ("record --agent policy.npz -o policy.npz", "a policy"),
        ("record --rules mine.toml -o mine.toml", "another kind of file"),
        ("export a.replay -o policy.npz", "a policy"),
    ],
)
def test_commands_keep_their_inputs_and_other_work(tmp_path, command, old):
    WRITERS["policy"](tmp_path / "policy.npz")
    OTHERS["rules"](tmp_path / "mine.toml")
    REPLAY.save(tmp_path / "a.replay")
    before = contents(tmp_path)
    result = asteroids(*command.split(), cwd=tmp_path)
    assert result.returncode == 2 and f"will not replace {old}" in result.stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["x.gif", "x.png", "x.apng", "x.wav", "x.npz"])
def test_export_replaces_an_empty_file_and_then_its_own(tmp_path, name):
    REPLAY.save(tmp_path / "a.replay")
    (tmp_path / name).touch()
    for _ in range(2):
        assert asteroids("export", "a.replay", "-o", name, cwd=tmp_path).returncode == 0
    assert (tmp_path / name).stat().st_size > 0


def test_record_replaces_an_older_game_even_if_it_is_cut(tmp_path):
    (tmp_path / "a.replay").write_bytes(REPLAY.to_bytes()[:20])
    assert asteroids("record", "--max-ticks=9", "-o", tmp_path / "a.replay").returncode == 0
    assert Replay.load(tmp_path / "a.replay").ticks == 9


def test_golden_plays_again_only_the_agents_own_games_and_keeps_their_notes(tmp_path):
    game = Game(seed=1)
    game.step(Input.LEFT)
    game.replay().save(tmp_path / "keyboard.replay")
    REPLAY.save(tmp_path / "spin.replay")
    others = contents(tmp_path)
    result = asteroids("golden", "--agent=pretrained", "--accept", tmp_path)
    assert result.returncode == 2 and "none of these replays" in result.stderr

    uniform = Policy.from_layers([(np.zeros((160, 14)), np.zeros(14))])
    old = Agent(uniform).record(1, max_ticks=200)
    old.metadata["note"] = "the opening"
    old.save(tmp_path / "policy.replay")
    result = asteroids("golden", "--agent=pretrained", tmp_path)
    assert result.returncode == 0 and result.stdout.count("left as it is") == 2
    assert contents(tmp_path).items() > others.items()
    new = Replay.load(tmp_path / "policy.replay")
    assert new.diff(Agent("pretrained").record(1, max_ticks=200)) is None
    assert new.metadata["note"] == "the opening"
