"""Sums up a run's updates: in its log at fixed step counts, and in a progress bar."""

import contextlib
import statistics
from collections import deque

import numpy as np
from tqdm import tqdm

from .checkpoint import Run
from .log import Log
from .ppo import Update

LOG_UPDATES = 4
"""The log has a row at each multiple of this many updates, so that runs can be compared by row."""
BAR_SECONDS = 1
RECENT_EPISODES = 100


class Progress:
    def __init__(self, run: Run, log: Log, has_bar: bool) -> None:
        self._run, self._log = run, log
        self._earlier_steps, self._earlier_seconds = run.steps, run.seconds
        self._shown_seconds = run.seconds
        self._recent: deque[list[float]] = deque(maxlen=RECENT_EPISODES)
        self._episodes = 0
        self._rewards: list[float] = []
        layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        self._bar = tqdm(total=1.0, bar_format=layout) if has_bar else None

    def add(self, update: Update, share_done: float, is_last: bool) -> None:
        run = self._run
        self._recent.extend(update.episodes[-RECENT_EPISODES:].tolist())
        self._episodes += len(update.episodes)
        self._rewards.append(update.mean_reward)
        means = np.mean(self._recent, 0).round(4).tolist() if self._recent else [None] * 3
        score, total_reward, cost = means
        if is_last or run.steps % (LOG_UPDATES * update.steps) == 0:
            self._log.add(
                {
                    "steps": run.steps,
                    "seconds": round(run.seconds, 2),
                    "score": score,
                    "episodes": self._episodes,
                    "reward": round(statistics.fmean(self._rewards), 6),
                    "entropy": round(update.entropy, 4),
                    "value_loss": round(update.value_loss, 4),
                    "return": total_reward,
                    "cost": cost if run.options.get("cost") else None,
                }
            )
            self._episodes, self._rewards = 0, []
        if self._bar is None or not (is_last or run.seconds - self._shown_seconds >= BAR_SECONDS):
            return
        self._shown_seconds = run.seconds
        speed = (run.steps - self._earlier_steps) / (run.seconds - self._earlier_seconds)
        shown = "to come" if score is None else f"{score:,.0f}"
        self._bar.n = min(share_done, 1.0)
        self._bar.set_postfix_str(f"score {shown}, {speed:,.0f} steps/s", refresh=False)
        # The terminal or pipe may be gone. tqdm would keep its lock after such an error.
        with contextlib.suppress(OSError):
            self._bar.refresh(nolock=True)

    def close(self) -> None:
        if self._bar is not None:
            with contextlib.suppress(OSError):
                self._bar.close()
