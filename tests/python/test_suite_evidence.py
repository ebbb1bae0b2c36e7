"""What ships with the suite: baselines, references, standard datasets and submitted results."""

import gzip
import importlib.util
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import ROOT

from asteroids_rl import Dataset, Policy, _standard_datasets, layout, suite

SPEC = importlib.util.spec_from_file_location("baselines", ROOT / "benches" / "baselines.py")
baselines = sys.modules["baselines"] = importlib.util.module_from_spec(SPEC)
SPEC.loader.exec_module(baselines)


@pytest.mark.parametrize("name", suite.baselines())
def test_baseline_plays_a_sample_of_its_episodes_as_shipped(name):
    baselines.replay([name], 1 if name == "planner" else 3)


@pytest.mark.parametrize("name", sorted({"random", "planner"} & {*suite.baselines()}))
def test_references_are_the_means_of_the_shipped_episodes(name):
    (score,) = suite.compare(name)["methods"]
    assert score["standard"]
    for task, figures in score["tasks"].items():
        assert getattr(suite.REFERENCES[task], name) == pytest.approx(figures["mean"], rel=1e-4)


def test_manual_has_the_table_of_the_shipped_baselines():
    table = baselines.TABLE.search(baselines.PAGE.read_text("utf-8"))[0]
    assert table == baselines.table(), "run `python benches/baselines.py manual`"


def test_shipped_policy_is_played_again_and_a_changed_measure_is_found(tmp_path, monkeypatch):
    for module, name in [(suite, "_BASELINES"), (baselines, "MEASURES"), (baselines, "POLICIES")]:
        monkeypatch.setattr(module, name, tmp_path)
    layers = [(np.zeros((layout.STATE_SIZE, 14), np.float32), np.zeros(14, np.float32))]
    policy = Policy.from_layers(layers)
    suite.evaluate(policy, tmp_path / "result", 3, tasks="Ice-v0")
    with pytest.raises(SystemExit, match="name --policies"):
        baselines.ship("mine", tmp_path / "result")
    policy.save(tmp_path / "result" / "any.npz")
    baselines.ship("mine", tmp_path / "result")
    baselines.replay([])
    measures = suite.measures("mine")
    assert measures == suite.measures(tmp_path / "result") | {"runs": ["seed-0"]}
    measures["tasks"][0]["measures"][0][2] += 10
    (tmp_path / "mine.json.gz").write_bytes(gzip.compress(json.dumps(measures).encode()))
    with pytest.raises(SystemExit, match="no longer plays as shipped"):
        baselines.replay([])


def test_every_task_has_a_digest_for_each_standard_dataset():
    digests = json.loads(_standard_datasets.DIGESTS.read_bytes())
    expected = {task: ["weak", "strong", "mixed"] for task in suite.TASKS}
    assert {task: list(each) for task, each in digests.items()} == expected
    with pytest.raises(ValueError, match="quality must be one of weak, strong, mixed"):
        suite.dataset_path("Ice-v0", "expert")
    with pytest.raises(ValueError, match="task must be one of Ice-v0"):
        suite.dataset_path("Classic-v0", "weak")


def test_standard_dataset_is_made_once_and_again_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("ASTEROIDS_CACHE", str(tmp_path))
    with ThreadPoolExecutor() as pool:
        (path,) = set(pool.map(suite.dataset_path, ["Stick-v0"] * 2, ["weak"] * 2))
    assert list(tmp_path.iterdir()) == [path] and len(Dataset(path)) >= 200_000
    whole, made = path.read_bytes(), path.stat().st_mtime_ns
    assert suite.dataset_path("Stick-v0", "weak").stat().st_mtime_ns == made
    path.write_bytes(whole[: len(whole) // 2])
    assert len(Dataset(suite.dataset_path("Stick-v0", "weak"))) >= 200_000


def test_dataset_that_plays_otherwise_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("ASTEROIDS_CACHE", str(tmp_path))
    parts = [it._replace(steps=1) for it in _standard_datasets.RECIPES["mixed"]]
    monkeypatch.setitem(_standard_datasets.RECIPES, "mixed", parts[:2])
    with pytest.raises(RuntimeError, match="does not play as the released one does"):
        suite.dataset_path("Ice-v0", "mixed")
    assert not list(tmp_path.iterdir())


def check_submissions(folder):
    names = {path.stem for path in folder.iterdir() if path.name != "README.md"}
    for name in sorted(names):
        claim = json.loads((folder / f"{name}.json").read_bytes())
        assert claim["method"] and claim["track"] in ("learned", "open"), name
        assert claim["track"] == "open" or claim["budget"] in ("1M", "10M", "100M"), name
        score = suite.score(folder / f"{name}.zip")
        assert score["standard"] and score["seeds"] == "public", name
        assert (claim["version"], claim["score"]) == (score["version"], round(score["score"], 3))


def test_submitted_results_have_the_scores_that_they_claim():
    check_submissions(ROOT / "submissions")


def test_submission_that_claims_too_much_is_found(tmp_path):
    score = suite.evaluate("random", tmp_path / "mine.zip")["score"]
    claim = {"method": "random", "track": "open", "version": 1, "score": round(score, 3)}
    (tmp_path / "mine.json").write_text(json.dumps(claim))
    check_submissions(tmp_path)
    (tmp_path / "mine.json").write_text(json.dumps(claim | {"score": 0.5}))
    with pytest.raises(AssertionError):
        check_submissions(tmp_path)
