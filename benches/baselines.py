"""Makes and checks the suite's shipped evidence.

python benches/baselines.py ship ppo-10M results/ppo   # from a result of suite train or suite eval
python benches/baselines.py replay                     # plays every baseline again
python benches/baselines.py manual                     # the table and the picture in docs
python benches/baselines.py datasets --write           # without --write, it checks their digests
"""

import argparse
import gzip
import hashlib
import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from asteroids_rl import Replay, _standard_datasets, evaluate, suite

ROOT = Path(__file__).resolve().parents[1]
MEASURES = ROOT / "python" / "asteroids_rl" / "baselines"
POLICIES = ROOT / "baselines"
PAGE, PICTURE = ROOT / "docs" / "suite.md", ROOT / "docs" / "images" / "suite.png"
TABLE = re.compile(r"(?m)^\| baseline \| runs \|.*\n(\|.*\n)*")
SCRIPTS = ["random", "autopilot", "planner"]


def policy_path(name: str, run: str, task: str) -> Path:
    return POLICIES / name / run / f"{task}.npz"


def ship(name: str, result: Path, policies: Path | None = None) -> None:
    """Checks a result, and stores its measures, its curves and the policies that played it.

    A baseline of that name keeps the tasks that the result lacks.
    """
    measures = suite.measures(result)
    if measures["seeds"] != "public" or measures["version"] != len(suite.VERSIONS) - 1:
        sys.exit(f"{result}: a baseline is of the current version, on the public seeds")
    policies = policies or (
        result.with_name(f"{result.stem}-training") if result.is_file() else result
    )
    files = {hashlib.sha256(it.read_bytes()).hexdigest(): it for it in policies.rglob("*.npz")}
    runs, copies = [f"seed-{index}" for index in range(len(measures["runs"]))], {}
    for task in measures["tasks"]:
        # Points are whole, and take less room so.
        task["measures"] = [
            [int(it) if it % 1 == 0 else it for it in run] for run in task["measures"]
        ]
        if len(task["agents"]) == 1 and task["agents"][0] in SCRIPTS:
            continue
        for run, folder in zip(runs, measures["runs"], strict=True):
            about = Replay.load(Replay.find(Path(folder, task["id"]))[0]).metadata
            if about.get("agent_sha256") not in files:
                sys.exit(f"{policies} lacks {about['agent']} of {task['id']}: name --policies")
            copies[policy_path(name, run, task["id"])] = files[about["agent_sha256"]]
    tasks = {task["id"]: task for task in measures["tasks"]}
    if name in suite.baselines():
        tasks = {task["id"]: task for task in suite.measures(name)["tasks"]} | tasks
    if any(len(task["measures"]) != len(runs) for task in tasks.values()):
        sys.exit(f"{result}: {name}'s other tasks have another number of runs")
    for path, policy in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        # Most of a first layer is zeros. Only the file's digest changes.
        with np.load(policy) as arrays:
            np.savez_compressed(path, **arrays)
    whole = measures | {"runs": runs, "tasks": [tasks[it] for it in suite.TASKS if it in tasks]}
    text = json.dumps(whole, separators=(",", ":"))
    (MEASURES / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    for task in measures["tasks"]:
        every = [measure for run in task["measures"] for measure in run]
        print(f"{name} on {task['id']}: mean measure {sum(every) / len(every):.5g}")


def replay(names: list[str], episodes: int | None = None) -> None:
    """Plays the first ``episodes``, or all, and fails unless each has the shipped measure."""
    for name in names or suite.baselines():
        measures = suite.measures(name)
        for task in measures["tasks"]:
            for run, shipped in zip(measures["runs"], task["measures"], strict=True):
                script, shipped = task["agents"][0], shipped[:episodes]
                agent = script if script in SCRIPTS else policy_path(name, run, task["id"])
                if evaluate(agent, task["id"], len(shipped)).measures.tolist() != shipped:
                    sys.exit(f"{name}, {run}, {task['id']}: it no longer plays as shipped")
        print(f"{name}: plays as shipped", flush=True)


def ordered() -> list[str]:
    """The learners by their budgets, and then the scripts. Random is the scale's 0."""
    learners = [name for name in suite.baselines() if name not in SCRIPTS]
    learners.sort(key=lambda name: (name.rstrip("0123456789M"), len(name), name))
    return learners + [name for name in SCRIPTS[1:] if name in suite.baselines()]


def table() -> str:
    def row(name: str, score: dict[str, Any]) -> list[str]:
        tasks = {task: f"{it['normalised']:.2f}" for task, it in score["tasks"].items()}
        whole = ["**{:.2f}** ({:.2f} to {:.2f})".format(score["score"], *score["ci95"])]
        whole = [*whole, f"{score['iqm']:.2f}"] if len(tasks) == len(suite.TASKS) else ["", ""]
        cells = [*whole, *(tasks.get(task, "") for task in suite.TASKS)]
        return [
            f"`{name}`",
            str(len(score["runs"])),
            *(it.replace("-0.00", "0.00") for it in cells),
        ]

    header = ["baseline", "runs", "score", "IQM", *(task.split("-")[0] for task in suite.TASKS)]
    rows = [header, ["---", *["---:"] * (len(header) - 1)]]
    rows += [row(name, suite.compare(name)["methods"][0]) for name in ordered()]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in rows)


def manual() -> None:
    """The picture leaves out a baseline that lacks some tasks."""
    PAGE.write_text(TABLE.sub(table(), PAGE.read_text("utf-8")), "utf-8")
    whole = [name for name in ordered() if len(suite.measures(name)["tasks"]) == len(suite.TASKS)]
    suite.compare(*whole, figure=PICTURE)


def datasets(tasks: list[str], write: bool = False) -> None:
    digests = json.loads(_standard_datasets.DIGESTS.read_bytes())
    for task in tasks or suite.TASKS:
        for quality in _standard_datasets.RECIPES:
            with tempfile.TemporaryDirectory() as folder:
                _standard_datasets.make(task, quality, path := Path(folder, "dataset.zip"))
                digest = _standard_datasets.digest(path)
                print(f"{task} {quality}: {len(Replay.find(path))} episodes, {digest}", flush=True)
            if not write and digest != digests[task][quality]:
                sys.exit(f"its digest must be {digests[task][quality]}")
            digests.setdefault(task, {})[quality] = digest
    if write:
        path = MEASURES.with_name(_standard_datasets.DIGESTS.name)
        path.write_text(json.dumps(digests, indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    parsers = {name: commands.add_parser(name) for name in ("ship", "replay", "manual", "datasets")}
    parsers["ship"].add_argument("name")
    parsers["ship"].add_argument("result", type=Path)
    parsers["ship"].add_argument("--policies", type=Path, help="where its policy files are")
    parsers["replay"].add_argument("names", nargs="*")
    parsers["replay"].add_argument("--episodes", type=int)
    parsers["datasets"].add_argument("tasks", nargs="*")
    parsers["datasets"].add_argument("--write", action="store_true")
    arguments = vars(parser.parse_args())
    globals()[arguments.pop("command")](**arguments)
