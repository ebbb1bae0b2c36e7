"""Sums up a run's updates, once a second, in its log and progress bar."""

import contextlib
import statistics
from collections import deque

from tqdm import tqdm

from .checkpoint import Run
from .log import Log
from .ppo import Update

LOG_SECONDS = 1


class Progress:
    def __init__(self, run: Run, log: Log) -> None:
        self._run, self._log = run, log
        self._earlier_steps, self._earlier_seconds = run.steps, run.seconds
        self._logged_seconds = run.seconds
        self._scores: deque[int] = deque(maxlen=100)
        self._episodes = 0
        self._rewards: list[float] = []
        layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        self._bar = tqdm(total=1.0, bar_format=layout)

    def add(self, update: Update, share_done: float, is_last: bool) -> None:
        run = self._run
        self._scores.extend(update.scores)
        self._episodes += len(update.scores)
        self._rewards.append(update.mean_reward)
        if not is_last and run.seconds - self._logged_seconds < LOG_SECONDS:
            return
        score = round(statistics.fmean(self._scores), 1) if self._scores else None
        self._log.add(
            {
                "steps": run.steps,
                "seconds": round(run.seconds, 2),
                "score": score,
                "episodes": self._episodes,
                "reward": round(statistics.fmean(self._rewards), 6),
                "entropy": round(update.entropy, 4),
                "value_loss": round(update.value_loss, 4),
            }
        )
        self._logged_seconds, self._episodes, self._rewards = run.seconds, 0, []

        speed = (run.steps - self._earlier_steps) / (run.seconds - self._earlier_seconds)
        shown = "to come" if score is None else f"{score:,.0f}"
        self._bar.n = min(share_done, 1.0)
        self._bar.set_postfix_str(f"score {shown}, {speed:,.0f} steps/s", refresh=False)
        # The terminal or pipe may be gone. tqdm would keep its lock after such an error.
        with contextlib.suppress(OSError):
            self._bar.refresh(nolock=True)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._bar.close()
