"""A training run: its folder, progress bar, Ctrl-C and results."""

import contextlib
import os
import shlex
import signal
import statistics
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium as gym
import jax
import numpy as np
from tqdm import tqdm

from .. import FIRST_EVALUATION_SEED, Agent, Policy, Replay, Rules, _ids, _native
from . import checkpoint, ppo
from .checkpoint import Run
from .log import Log
from .networks import Network, PixelNetwork, StateNetwork

SETUPS: dict[str, tuple[Network, ppo.Hyperparameters]] = {
    "state": (StateNetwork(), ppo.Hyperparameters()),
    "pixels": (
        PixelNetwork(),
        ppo.Hyperparameters(num_envs=64, minibatch=256, learning_rate=0.002, compile_loop=False),
    ),
}
# Points alone would favour the saucer fifty to one over a large rock, and say nothing of dying.
REWARD = {"points": 0.002, "rocks_hit": 0.4, "ships_lost": -8.0}
LOG_SECONDS = 1
SAVE_SECONDS = 30
FINAL_GAMES = 32
GIF_TICKS = 20 * 60


def train(
    *,
    minutes: float = 5,
    steps: int | None = None,
    seed: int = 0,
    env: str = "Classic-v0",
    rules: Rules | str | os.PathLike[str] | None = None,
    obs_type: str = "state",
    output: str | os.PathLike[str] | None = None,
    resume: str | os.PathLike[str] | None = None,
    tensorboard: bool = False,
) -> Path:
    """Does what ``asteroids train`` does, and returns the run's folder."""
    arrays = None
    if resume is not None:
        run, arrays = checkpoint.load(Path(resume))
    else:
        spec = _ids.spec(env)
        run = Run(spec.id, Rules(rules or spec.kwargs["rules"]).to_dict(), obs_type, seed)
    if run.obs_type not in SETUPS:
        raise ValueError(f"obs_type must be one of {list(SETUPS)}, not {run.obs_type!r}")
    network, settings = SETUPS[run.obs_type]
    # A resumed run must not play the games of its beginning again.
    rng = np.random.default_rng([run.seed, run.steps])
    learner = ppo.new_learner(network, rng)
    if arrays is not None:
        learner = checkpoint.restored(arrays, learner)

    folder = Path(resume) if resume is not None else _new_folder(output)
    game_rules = Rules(run.rules)
    envs = gym.make_vec(
        run.env, settings.num_envs, rules=game_rules, obs_type=run.obs_type, reward=REWARD
    )
    log = Log(folder, tensorboard)
    print(f"Training on {run.env} ({jax.default_backend()}) into {folder}. Ctrl-C stops and saves.")

    def save() -> Policy:
        policy = network.policy(jax.device_get(learner.layers), game_rules)
        policy.save(folder / "policy.npz")
        checkpoint.save(folder, run, learner)
        return policy

    start = logged = saved = time.monotonic()
    earlier_steps, earlier_seconds = run.steps, run.seconds

    def share_done() -> float:
        if steps is not None:
            return (run.steps - earlier_steps) / steps
        return (time.monotonic() - start) / (60 * minutes)

    scores: deque[int] = deque(maxlen=100)
    episodes, rewards = 0, []
    bar = tqdm(total=1.0, bar_format="{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}")
    with bar, contextlib.closing(log), _deferred_interrupt() as interrupted, _rescue(save):
        for update in ppo.learn(envs, network, learner, settings, rng, share_done):
            now = time.monotonic()
            learner = update.learner
            run.steps, run.seconds = run.steps + update.steps, earlier_seconds + now - start
            scores.extend(update.scores)
            episodes += len(update.scores)
            rewards.append(update.mean_reward)
            is_last = share_done() >= 1 or interrupted.is_set()
            if is_last or now - logged >= LOG_SECONDS:
                score = round(statistics.fmean(scores), 1) if scores else None
                log.add(
                    {
                        "steps": run.steps,
                        "seconds": round(run.seconds, 2),
                        "score": score,
                        "episodes": episodes,
                        "reward": round(statistics.fmean(rewards), 6),
                        "entropy": round(update.entropy, 4),
                        "value_loss": round(update.value_loss, 4),
                    }
                )
                logged, episodes, rewards = now, 0, []
                rate = (run.steps - earlier_steps) / (now - start)
                bar.n = min(share_done(), 1.0)
                shown = "to come" if score is None else f"{score:,.0f}"
                bar.set_postfix_str(f"score {shown}, {rate:,.0f} steps/s")
            if is_last:
                break
            if now - saved >= SAVE_SECONDS:
                save()
                saved = now
        policy = save()

    _report(folder, run, policy, log)
    if interrupted.is_set():
        raise KeyboardInterrupt
    return folder


def _new_folder(output: str | os.PathLike[str] | None) -> Path:
    if output is None:
        return _native.create_run_folder("train")
    folder = Path(output)
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("policy.npz", checkpoint.NAME, "log.csv", "curve.png", "best.replay", "best.gif"):
        if (folder / name).exists():
            raise FileExistsError(
                f"{folder} already holds {name}: name another folder, or use --resume"
            )
    return folder


@contextlib.contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Turns Ctrl-C into a flag, so that it cannot land between an update and its saving."""
    interrupted = threading.Event()
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            previous = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
            stack.callback(signal.signal, signal.SIGINT, previous)
        yield interrupted


@contextlib.contextmanager
def _rescue(save: Callable[[], object]) -> Iterator[None]:
    """A log or progress bar that cannot be written must not cost what has been learnt."""
    try:
        yield
    except OSError:
        with contextlib.suppress(OSError):
            save()
        raise


def _report(folder: Path, run: Run, policy: Policy, log: Log) -> None:
    """Plays the policy on evaluation seeds, and leaves its best game and the learning curve."""

    def play(agent: Agent) -> list[Replay]:
        seeds = range(FIRST_EVALUATION_SEED, FIRST_EVALUATION_SEED + FINAL_GAMES)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(lambda seed: agent.record(seed, policy.rules), seeds))

    def mean_score(games: list[Replay]) -> float:
        return statistics.fmean(game.score for game in games)

    def summary(games: list[Replay]) -> str:
        seconds = statistics.fmean(game.ticks for game in games) / 60
        return f"mean score {mean_score(games):,.0f} in {seconds:,.0f} s"

    # Ctrl-C also ends the `tee` that reads this, and the files below are still wanted.
    with contextlib.suppress(BrokenPipeError):
        print(f"Saved {folder / 'policy.npz'}. Playing it...", flush=True)
    trained, random = play(Agent(policy)), play(Agent("random"))
    # Among equal scores a quick win is best, and otherwise a long life.
    best = max(
        trained, key=lambda it: (it.score, -it.ticks if it.end_reason == "won" else it.ticks)
    )
    best.save(folder / "best.replay")
    best.export(folder / "best.gif", to_tick=GIF_TICKS)
    log.plot(folder / "curve.png", run.env, mean_score(random))
    print(f"{run.steps:,} steps in {run.seconds:.0f} s. On {FINAL_GAMES} seeds new to it:")
    print(f"  policy  {summary(trained)}, best {best.score:,}")
    print(f"  random  {summary(random)}")
    print(f"{folder} holds policy.npz, best.replay, best.gif, curve.png and log.csv. Next:")
    print(f"  asteroids watch {_argument(folder / 'best.replay')}")
    print(f"  asteroids eval --agent {_argument(folder / 'policy.npz')}")


def _argument(path: Path) -> str:
    return shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))
