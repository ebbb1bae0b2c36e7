import atexit
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import gymnasium as gym
import numpy as np
import pytest

from asteroids_rl import Agent, Policy, Rules

ID = "AsteroidsRL/Classic-v0"
ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))
# Games that end within a few dozen steps.
SHORT = Rules(ships=1, first_wave_rocks=12, rock_speed=300)
# What a training run leaves in its folder.
RESULTS = {
    "policy.npz",
    "checkpoint.npz",
    "log.csv",
    "curve.png",
    "best.replay",
    "best.gif",
    "report.html",
    "final-evaluation",
    "settings.json",
}

# The trainer is compiled once for all the processes that the tests start.
os.environ["JAX_COMPILATION_CACHE_DIR"] = tempfile.mkdtemp()
os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
atexit.register(shutil.rmtree, os.environ["JAX_COMPILATION_CACHE_DIR"], ignore_errors=True)


def actions_for(env, steps, seed=0):
    env.action_space.seed(seed)
    return [env.action_space.sample() for _ in range(steps)]


def assert_same(a, b, where=""):
    """Equal to the bit, in structure, shape and dtype."""
    if isinstance(a, dict):
        assert sorted(a) == sorted(b), where
        for key in a:
            assert_same(a[key], b[key], f"{where}.{key}")
    elif isinstance(a, tuple | list) or (isinstance(a, np.ndarray) and a.dtype == object):
        assert len(a) == len(b), where
        for index, pair in enumerate(zip(a, b, strict=True)):
            assert_same(*pair, f"{where}[{index}]")
    elif isinstance(a, np.ndarray):
        assert (a.dtype, a.shape) == (b.dtype, b.shape), where
        assert a.tobytes() == b.tobytes(), where
    else:
        assert (type(a), a) == (type(b), b), where


def play(env, actions):
    """Every result of a single or vector env, resetting a single one when it ends."""
    results = []
    for action in actions:
        results.append(env.step(action))
        if isinstance(env, gym.Env) and any(results[-1][2:4]):
            results.append(env.reset())
    return results


def run(*words, **keywords):
    command = list(map(str, words))
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **keywords)


def python(*arguments, **keywords):
    return run(sys.executable, *arguments, **keywords)


def asteroids(*arguments, **keywords):
    return run(SCRIPTS / "asteroids", *arguments, **keywords)


# The manual, for the test_docs modules here, in tests/window and in tests/integrations.

PAGES = ["README.md", *sorted(p.relative_to(ROOT).as_posix() for p in ROOT.glob("docs/**/*.md"))]
NOT_RUN = (
    # CI sets itself up by these means.
    *("make train", "make test", "make budget", "pip install ", "apt install "),
    # Clippy compiles the Rust benchmark, and test_command.py runs the other.
    *("make bench", "cargo bench ", "asteroids bench"),
    # These train for hours.
    "python benches/",
    # Fuzzing takes minutes.
    *("cargo install --locked cargo-fuzz", "mkdir -p fuzz/", "cargo fuzz "),
)
OPENS_A_WINDOW = re.compile(r"asteroids (play|watch)\b(?!.* --page )")
NEEDS_LEARNERS = re.compile(
    r"--ray |\b(ray|minari|stable_baselines3|torch|torchrl)\b|examples/(sb3|rllib|torch)"
)
SHORTER = {
    r"asteroids train .*--minutes": {"--minutes": 0.0001},
    r"asteroids train(?!.*--minutes)": {"--steps": 1},
    r"asteroids suite train": {"--steps": 1, "--seeds": 1, "--episodes": 2},
    r"asteroids suite eval": {"--episodes": 2},
    r"asteroids eval": {"--episodes": 2, "--max-ticks": 600},
    r"asteroids collect": {"--steps": 300, "--max-ticks": 600},
    r"asteroids record": {"--max-ticks": 1400},
    r"asteroids export .*\.(gif|apng|mp4)": {"--size": 32},
    r"python examples/clone_behaviour": {"--passes": 1},
    r"python examples/(sb3_|torch_|dqn)": {"--steps": 1},
}


def cells(page):
    """The text of each cell in a page's tables."""
    return [re.sub("<.*?>", "", cell) for cell in re.findall("<td>(.*?)</td>", page)]


class Step(NamedTuple):
    language: str
    text: str
    """A whole block, or one command."""


def commands(text):
    lines = (re.sub(r"(^|\s)#.*", "", line) for line in text.replace("\\\n", "").splitlines())
    return [" ".join(line.split()) for line in lines if line.strip()]


def steps(page):
    """What a page's code blocks ask the reader to do, in order."""
    text = (ROOT / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^( *)```(.*?)\n(.*?)^ *```", text, re.DOTALL | re.MULTILINE)
    assert 2 * len(blocks) == text.count("```"), f"{page} has a fence that was not understood"
    found = []
    for indent, language, block in blocks:
        block = re.sub(f"(?m)^{indent}", "", block)
        if language == "console":
            block = "\n".join(re.findall(r"(?m)^\$ (.*)", block))
        parts = commands(block) if language in ("sh", "console") else [block]
        found += [Step(language, part) for part in parts]
    return found


def needs_learners(page):
    return any(
        NEEDS_LEARNERS.search(text) and not text.startswith(NOT_RUN) for _, text in steps(page)
    )


@cache
def help_of(*command):
    return asteroids(*command, "--help").stdout


def subcommands():
    listing = help_of().partition("Commands:")[2].partition("\n\n")[0]
    return [name for name in re.findall(r"(?m)^  (\w+)", listing) if name != "help"]


def examples_in_help(*command):
    return commands(re.search(r"(?m)^Examples?:\n((  .*\n)+)", help_of(*command))[1])


def shortened(command):
    for pattern, options in SHORTER.items():
        for option, value in options.items() if re.match(pattern, command) else ():
            command = re.sub(rf" {option} \S+", "", command) + f" {option} {value}"
    return command


def supply_files(command, folder):
    """Makes the replays, policies and agents that an example takes its reader to have."""
    for name, file in {"bot.py:agent": "bot.py", "--agent ada": "ada/bot.py"}.items():
        if name in command and not (bot := folder / file).exists():
            bot.parent.mkdir(exist_ok=True)
            bot.write_text("def agent(observation):\n    return 9\n")
    for word in re.sub(r"(-o|--record|>) \S+", "", command).split():
        path = folder / (word + "one.replay" if word.endswith("/") else word)
        if path.suffix in (".replay", ".npz", ".jsonl") and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.suffix == ".replay":
                Agent("autopilot").record(1, max_ticks=1400).save(path)
            elif path.suffix == ".npz":
                Policy.load("pretrained").save(path)
            else:
                path.write_text(asteroids("trace", path.with_suffix(".replay")).stdout)


def run_command(command, folder, statuses=(0,)):
    """Runs a shortened command in a shell, with a home folder of its own."""
    line = shortened(command).replace(" examples/", f' "{ROOT}"/examples/')
    result = run("sh", "-c", line, cwd=folder, env=_environment(folder))
    assert result.returncode in statuses, f"{line}\n{result.stdout}{result.stderr}"


def _environment(folder):
    path = f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"
    homes = dict.fromkeys(["HOME", "MINARI_DATASETS_PATH"], str(folder))
    return {**os.environ, **homes, "PATH": path}


def follow(page, folder):
    """Does all that a page says, but for its windows, in an empty folder."""
    program = []

    def run_program():
        if program:
            is_test = "\ndef test_" in "\n" + "\n".join(program)
            (folder / "test_page.py").write_text("\n".join(program), encoding="utf-8")
            run_command(f"{'pytest' if is_test else 'python'} test_page.py", folder)
            program.clear()

    (folder / "mine.toml").write_text("ships = 1")
    for language, text in steps(page):
        if language == "python" and (named := re.match(r"# (\S+\.py)\n", text)):
            (folder / named[1]).parent.mkdir(exist_ok=True)
            (folder / named[1]).write_text(text, encoding="utf-8")
        elif language == "python":
            program.append(text)
        elif language == "toml":
            (folder / "mine.toml").write_text(text, encoding="utf-8")
            run_command("asteroids rules mine.toml", folder)
        elif language == "console":
            # A transcript may show a failure, but not bad usage.
            supply_files(text, folder)
            run_command(text, folder, statuses=(0, 1))
        elif language == "sh":
            if not text.startswith(NOT_RUN) and not OPENS_A_WINDOW.match(text):
                run_program()
                run_command(text, folder)
        elif language == "rust":
            assert f'include_str!("../../{page}")' in (ROOT / "src/app/lib.rs").read_text("utf-8")
        else:
            assert language == "text", f"nothing runs a block of {language!r}; output is 'text'"
    run_program()


def each_version_of(example):
    """Gives a test, as `path`, an example and each release's copy of it that differs."""
    found = [
        *sorted(ROOT.glob(f"tests/released/*/examples/{example}")),
        ROOT / "examples" / example,
    ]
    paths = {path.read_bytes(): path for path in found if path.exists()}.values()
    return pytest.mark.parametrize("path", paths, ids=[path.parts[-3] for path in paths])
