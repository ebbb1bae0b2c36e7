"""Sums up a run's updates: in its log at fixed step counts, and in a progress bar."""

import contextlib
import statistics
from collections import deque
from collections.abc import Collection

from tqdm import tqdm

from .actor import Episode
from .log import Log
from .options import Run
from .ppo import Update
from .terminal import figure

LOG_UPDATES = 4
"""The log has a row at each multiple of this many updates, so that runs can be compared by row."""
BAR_SECONDS = 1
RECENT_EPISODES = 100


def _mean(values: Collection[float]) -> float | None:
    return round(statistics.fmean(values), 4) if values else None


class Progress:
    def __init__(self, run: Run, log: Log, has_bar: bool) -> None:
        self._run, self._log = run, log
        self._earlier_steps, self._earlier_seconds = run.steps, run.seconds
        self._shown_seconds = run.seconds
        self._recent: deque[Episode] = deque(maxlen=RECENT_EPISODES)
        self._measures: deque[float] = deque(maxlen=RECENT_EPISODES)
        self._episodes = 0
        self._rewards: list[float] = []
        layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        self._bar = tqdm(total=1.0, bar_format=layout) if has_bar else None

    def add(self, update: Update, measures: list[float], is_logged: bool) -> None:
        run = self._run
        self._recent.extend(update.episodes)
        self._measures.extend(measures)
        self._episodes += len(update.episodes)
        self._rewards.append(update.mean_reward)
        if is_logged:
            self._log.add(
                {
                    "steps": run.steps,
                    "seconds": round(run.seconds, 2),
                    "score": _mean([it.score for it in self._recent]),
                    "episodes": self._episodes,
                    "reward": round(statistics.fmean(self._rewards), 6),
                    "entropy": round(update.entropy, 4),
                    "value_loss": round(update.value_loss, 4),
                    "return": _mean([it.learnt_return for it in self._recent]),
                    "cost": _mean([it.cost for it in self._recent if "cost" in run.options]),
                    "measure": _mean(self._measures),
                }
            )
            self._episodes, self._rewards = 0, []

    def show(self, share_done: float, is_last: bool) -> None:
        run = self._run
        if self._bar is None or not (is_last or run.seconds - self._shown_seconds >= BAR_SECONDS):
            return
        self._shown_seconds = run.seconds
        speed = (run.steps - self._earlier_steps) / (run.seconds - self._earlier_seconds)
        shown = figure(statistics.fmean(self._measures)) if self._measures else "to come"
        self._bar.n = min(share_done, 1.0)
        self._bar.set_postfix_str(f"{run.measure_name} {shown}, {speed:,.0f} steps/s", False)
        # The terminal or pipe may be gone. tqdm would keep its lock after such an error.
        with contextlib.suppress(OSError):
            self._bar.refresh(nolock=True)

    def close(self) -> None:
        if self._bar is not None:
            with contextlib.suppress(OSError):
                self._bar.close()
