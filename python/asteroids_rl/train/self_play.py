"""Self-play: in a game of several players, the learner's earlier selves fill the other seats."""

from collections.abc import Callable

from .. import Agent, AsteroidsVectorEnv, Policy

UPDATES_PER_SELF = 8
MOST_EARLIER = 16


class Pool:
    """Team-mates are the latest self. Opponents are that in half of the games, and otherwise one
    of those spread evenly over the run, so that what beat an older way of playing is not forgotten.
    """

    def __init__(self, envs: AsteroidsVectorEnv) -> None:
        self._envs = envs
        self._earlier: list[Agent] = []
        self._updates, self._spacing = 0, UPDATES_PER_SELF

    def follow(self, policy: Callable[[], Policy]) -> None:
        """Call before each batch is played, with what makes the present policy."""
        if self._updates % UPDATES_PER_SELF == 0:
            latest = Agent(policy())
            if self._updates % self._spacing == 0:
                self._earlier.append(latest)
            if len(self._earlier) > MOST_EARLIER:
                self._earlier, self._spacing = self._earlier[::2], 2 * self._spacing
            self._envs.set_opponents([latest] * len(self._earlier) + self._earlier, latest)
        self._updates += 1
