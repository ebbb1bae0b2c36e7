"""What replays say of themselves: events, causes of death, `stats`, and takeovers."""

import csv
import json
from collections import Counter

import numpy as np
import pytest
from helpers import ID, asteroids

from asteroids_rl import Agent, Game, Replay, evaluate


def deaths_in(replays):
    events = (event for replay in replays for event in replay.events())
    return Counter(event["by"] for event in events if event["type"] == "ship_lost")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("runs"), np.random.default_rng(0)
    agents = {"wild": lambda _: rng.integers(14), "spin": "spin"}
    return folder, {name: evaluate(it, ID, 30, output=folder / name) for name, it in agents.items()}


def test_events_are_those_of_each_tick_in_python_and_in_a_trace(tmp_path):
    replay = Agent("random").record(3, max_ticks=1500)
    game = Game(seed=3)
    live = [{**event, "tick": game.tick} for held in replay.inputs for event in game.step(held)]
    assert replay.events() == live and len(live) > 50
    replay.save(tmp_path / "a.replay")
    first = live[9]["tick"]
    lines = map(
        json.loads, asteroids("trace", tmp_path / "a.replay", "--from", first).stdout.splitlines()
    )
    traced = [{**event, "tick": line["tick"]} for line in lines for event in line["events"]]
    assert traced == [event for event in live if event["tick"] >= first]


def test_trace_without_events_still_equals_its_replay(tmp_path):
    Agent("spin").record(1, max_ticks=60).save(tmp_path / "a.replay")
    lines = map(json.loads, asteroids("trace", "a.replay", cwd=tmp_path).stdout.splitlines())
    bare = (json.dumps({key: line[key] for key in line if key != "events"}) for line in lines)
    (tmp_path / "a.jsonl").write_text("\n".join(bare))
    assert asteroids("diff", "a.replay", "a.jsonl", cwd=tmp_path).returncode == 0


def test_stats_gives_evals_summary_and_every_cause_of_death(runs):
    folder, results = runs
    told, report = (
        json.loads(asteroids("stats", folder / "wild", "--json").stdout),
        results["wild"].report,
    )
    shared = told.keys() - {"sources", "rules"}
    assert {key: told[key] for key in shared} == {key: report[key] for key in shared}
    assert Counter(told["deaths"]) == deaths_in(results["wild"].replays)
    assert told["deaths"]["hyperspace"] > 0 and told["rules"] == {"classic": 30}
    one = json.loads(asteroids("info", folder / "wild" / "episode-000000.replay", "--json").stdout)
    assert one["deaths"] == report["results"][0]["deaths"]
    assert f"rock {told['deaths']['rock']} (" in asteroids("stats", folder / "wild").stdout


def test_stats_against_gives_the_paired_difference(runs):
    folder, results = runs
    told = json.loads(asteroids("stats", "wild", "--against", "spin", "--json", cwd=folder).stdout)
    difference = results["wild"].compare(results["spin"])
    assert (told["difference"]["mean"], tuple(told["difference"]["ci95"])) == difference
    assert told["difference"]["better"] == (results["wild"].scores > results["spin"].scores).sum()
    result = asteroids("stats", ".", "--against", "spin", cwd=folder)
    assert result.returncode == 2 and "mixes experiments that differ in agent" in result.stderr


def test_csv_has_a_row_for_each_replay_whose_text_stays_text(tmp_path):
    replay = Agent("spin").record(2**64 - 1)
    replay.metadata["agent"] = '=1+1,"x"\n\x1b[2J'
    replay.save(tmp_path / "a.replay")
    (row,) = csv.DictReader(asteroids("stats", tmp_path, "--csv").stdout.splitlines())
    assert row["source"] == '\'=1+1,"x"\\u000a\\u001b[2J'
    assert (int(row["seed"]), int(row["score"])) == (replay.seed, replay.score)
    assert int(row["deaths_rock"]) == deaths_in([replay])["rock"]
    assert "\x1b" not in asteroids("stats", tmp_path).stdout


def test_replay_that_fails_is_named_and_left_out(tmp_path):
    data = Agent("spin").record(1).to_bytes()
    (tmp_path / "whole.replay").write_bytes(data)
    (tmp_path / "cut.replay").write_bytes(data[:-30])
    result = asteroids("stats", tmp_path, "--json")
    assert result.returncode == 1 and "cut.replay: incomplete" in result.stderr
    assert json.loads(result.stdout)["episodes"] == 1


def test_takeover_gives_only_the_persons_part_unless_asked(tmp_path):
    game = Agent("pretrained").record(1, max_ticks=322).game_at(322)
    for _ in range(192):
        game.step(3)
    replay = game.replay()
    replay.metadata.update(source="takeover", takeover_tick=322)
    own, whole = replay.transitions(), replay.transitions(from_tick=0)
    assert (own.first_tick, own.actions.tolist()) == (322, [[1, 1, 0, 0, 0]] * 192)
    assert (own.observations == whole.observations[322:]).all()
    replay.save(tmp_path / "a.replay")
    for options, steps in [([], 192), (["--from", 0], 514)]:
        asteroids("export", "a.replay", "-o", "a.npz", *options, cwd=tmp_path)
        with np.load(tmp_path / "a.npz") as file:
            assert len(file["actions"]) == steps
    assert Replay.load(tmp_path / "a.replay").source == "takeover"


def test_file_that_is_named_twice_counts_once(runs):
    result = asteroids("stats", "spin", "./spin/episode-000000.replay", "--json", cwd=runs[0])
    assert json.loads(result.stdout)["episodes"] == 30
