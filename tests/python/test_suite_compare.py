"""asteroids suite compare."""

import csv
import io
import json
import shutil

import numpy as np
import pytest
from helpers import asteroids

from asteroids_rl import _native, suite

TASKS = ["Ice-v0", "Swarm-v0"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    suite.evaluate("autopilot", folder / "good", 6, tasks=TASKS)
    suite.evaluate("spin", folder / "poor", 4, tasks=[*TASKS, "Fog-v0"])
    return folder


def compare(folder, *words):
    return asteroids("suite", "compare", *words, cwd=folder)


def made_up(scores):
    """A method with these normalised measures on Ice-v0 and Swarm-v0, by task, run and seed."""
    method = suite.measures("random")
    method["runs"], method["tasks"] = ["run"] * len(scores[0]), method["tasks"][:2]
    for task, runs in zip(method["tasks"], scores, strict=True):
        low, high = suite.REFERENCES[task["id"]]
        task["measures"] = (low + (high - low) * runs).tolist()
    return method


def pair_of(first, second):
    return _native.compare_suite([("a", made_up(first)), ("b", made_up(second))], (None, None))[
        "pairs"
    ][0]


def test_methods_have_the_scores_of_suite_score_on_the_tasks_that_all_have(results):
    comparison = json.loads(compare(results, "poor", "good", "random", "--json").stdout)
    assert [method["name"] for method in comparison["methods"]] == ["poor", "good", "random"]
    for method in comparison["methods"][:2]:
        alone = suite.score(results / method["name"], tasks=TASKS)
        assert method == alone | {"name": method["name"], "runs": [method["name"]]}
    names = ["poor", "good", "random"]
    ours = suite.compare(results / "poor", results / "good", "random", names=names)
    assert (ours["version"], ours["pairs"]) == (1, comparison["pairs"])


def test_only_episodes_that_both_played_are_paired(results):
    (pair,) = suite.compare(results / "good", "autopilot")["pairs"]
    assert pair["episodes"] == 6 and pair["difference"] == {"value": 0, "ci95": [0, 0]}
    assert pair["probability_of_improvement"]["value"] == 0.5


def test_pairing_finds_a_small_gain_among_seeds_that_differ_widely():
    random = np.random.default_rng(0)
    seeds = random.exponential(size=(2, 1, 200))
    pair = pair_of(seeds + 0.02 + random.normal(0, 0.01, seeds.shape), seeds)
    low, high = pair["difference"]["ci95"]
    assert 0.018 < low < pair["difference"]["value"] < high < 0.022
    assert list(pair["tasks"]) == TASKS


def test_interval_of_a_difference_holds_the_spread_of_both_methods_runs():
    random, held = np.random.default_rng(1), 0
    for _ in range(60):
        first, second = random.normal(0, 0.1, (2, 2, 3, 1)).repeat(2, axis=-1)
        low, high = pair_of(first + 0.3, second)["difference"]["ci95"]
        held += low < 0.3 < high
        assert high - low < 1.5
    assert held >= 55


def test_probability_of_improvement_is_the_mean_over_tasks_of_the_runs_that_win():
    random = np.random.default_rng(2)
    first, second = random.random((2, 5, 3)), random.random((2, 4, 3))
    wins = first.mean(2)[:, :, None] > second.mean(2)[:, None, :]
    found = pair_of(first, second)["probability_of_improvement"]
    assert found["value"] == pytest.approx(wins.mean())
    assert 0 <= found["ci95"][0] < found["value"] < found["ci95"][1] <= 1


def test_unlike_results_are_refused(results, tmp_path):
    suite.evaluate("spin", tmp_path / "old", 1, tasks="Ice-v0", version=0)
    suite.evaluate("spin", tmp_path / "salted", 1, "pepper", tasks="Ice-v0")
    suite.evaluate("spin", tmp_path / "other", 1, tasks="Fog-v0")
    for words, message in [
        (["old"], "old is of version 0 of the suite"),
        (["salted"], "their salts differ"),
        (["other"], "no task is in all of"),
        (["ppo-7M"], "no shipped baseline; those are autopilot"),
        (["./absent"], "No such file"),
        (["random", "--names=one"], "one name for each"),
        (["--figure=a.txt"], "must end in one of .png"),
    ]:
        refusal = compare(tmp_path, results / "good", *words)
        assert refusal.returncode == 2 and message in refusal.stderr, refusal.stderr
    rescaled = suite.compare(tmp_path / "old", "random", version=1, tasks="Ice-v0")
    assert [method["version"] for method in rescaled["methods"]] == [1, 1]
    next((tmp_path / "other").glob("*/*.replay")).write_bytes(b"")
    assert compare(tmp_path, "other", "random").returncode == 1


def test_tables_keep_a_name_as_text(results):
    def table(form):
        return compare(results, "good", "poor", form, r"--names==a|b_$c\d%,<i>").stdout

    score = suite.score(results / "good")
    cell = "{:.3f} ({:.3f} to {:.3f})".format(score["score"], *score["ci95"])
    markdown, latex = table("--markdown"), table("--latex")
    assert markdown.startswith(r"| suite version 1 | =a\|b\_\$c\\d% | \<i\> |")
    assert r"& =a$|$b\_\$c\textbackslash{}d\% & $<$i$>$ \\" in latex
    assert f"| score | {cell} |" in markdown and f"score & {cell} &" in latex
    rows = list(csv.DictReader(io.StringIO(table("--csv"))))
    (row,) = (
        it for it in rows if (it["figure"], it["against"]) == ("score", "") and "=" in it["method"]
    )
    assert row["method"].startswith("'=") and float(row["value"]) == score["score"]
    assert rows[-1]["figure"] == "probability of improvement" and rows[-1]["against"] == "<i>"


def test_a_learners_curve_is_read_and_drawn(results, tmp_path):
    pytest.importorskip("matplotlib")
    mine = shutil.copytree(results / "good", tmp_path / "mine")
    curve = mine / "Ice-v0" / "curve.csv"
    curve.write_text(
        "\ufeffloss, steps, measure\n1,0,\n1,9,nan\n2,1e3,200\n3,2000,350.5\n", "utf-8"
    )
    tasks = suite.measures(mine)["tasks"]
    assert [task["curves"] for task in tasks] == [[[[1000, 200], [2000, 350.5]]], [[]]]
    drawn = compare(tmp_path, "mine", "random", r"--names=_$\x$,b", "--figure=a.svg")
    assert drawn.returncode == 0, drawn.stderr
    assert all(it in (tmp_path / "a.svg").read_text() for it in ("training steps", r"_$\x$"))
    for text, message in [
        ("step,return\n", "must name the columns steps and measure"),
        ("steps,measure\n2,1\n1,1\n", "line 3"),
        ("steps,measure\n2,inf\n", "line 2"),
        ("steps,measure\n2\n", "1 fields"),
    ]:
        curve.write_text(text)
        with pytest.raises(ValueError, match=rf"curve\.csv: .*{message}"):
            suite.compare(mine)


@pytest.mark.parametrize(
    ("spans", "drawn"),
    [
        ([(10, 100), (10, 100)], [(10, 100)]),
        ([(10, 30), (10, 100)], [(10, 30), (40, 100)]),
        ([(10, 30), (60, 100)], [(10, 30), (60, 100)]),
        ([(0, 30), (0, -1)], [(10, 30)]),
    ],
)
def test_curves_are_drawn_where_runs_have_data_and_nowhere_else(spans, drawn):
    from matplotlib.figure import Figure

    from asteroids_rl._suite_figure import _draw_curves

    runs = [[[step, 1.0] for step in range(first, last + 1, 10)] for first, last in spans]
    _draw_curves(axes := Figure().add_subplot(), runs, suite.REFERENCES["Ice-v0"], "red")
    lines = [it.get_xdata()[np.isfinite(it.get_ydata())] for it in axes.lines]
    assert sorted((it[0], it[-1]) for it in lines if len(it)) == drawn


def test_one_episode_gives_no_interval_and_is_marked_in_a_papers_files(tmp_path):
    suite.evaluate("spin", tmp_path / "one", 1, tasks=TASKS)
    assert suite.score(tmp_path / "one")["ci95"] == [None, None]
    assert "(unknown)" in compare(tmp_path, "one", "random").stdout
    result = compare(tmp_path, "one", "random", "--csv", "--figure=a.svg")
    last = list(csv.DictReader(io.StringIO(result.stdout)))[-1]
    assert (last["low"], last["high"], last["standard"]) == ("", "", "false")
    assert "one (not standard)" in (tmp_path / "a.svg").read_text()
