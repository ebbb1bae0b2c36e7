"""The single Gymnasium env."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn

import gymnasium as gym
import numpy as np

from . import _native
from ._input import Input
from ._native import EnvState, step_one
from ._shared import RENDER_MODES, Rollouts, SingleGame, refuse_unknown_reset_options

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class AsteroidsEnv(SingleGame, gym.Env["NDArray[Any]", Any]):
    """One game of Asteroids. Make it with ``gym.make("AsteroidsRL/Classic-v0", **options)``.

    ===========================  ===========  ====================================================
    option                       default      meaning
    ===========================  ===========  ====================================================
    task                         the id       another id, or the path of a task file
    rules                        the task's   a preset's name, a TOML file's path, a Rules, or a
                                              dict of changes to the task's
    obs_type                     "state"      "state": float32 (160,), in the ship's frame
                                              "full_state": float32 (592,), with every object
                                              "objects": float32 (82, 8), in world coordinates
                                              "pixels": uint8 (frame_stack, size, size)
                                              "rgb": uint8 (size, size, 3)
    screen_size                  84, 256      for "pixels", and for "rgb"
    frame_stack                  4            for "pixels"
    action_set                   "ale"        "ale": Discrete(14); "buttons": MultiBinary(5);
                                              "continuous": Box(-1, 1, (4,))
    frameskip                    4            ticks in a step, at 60 ticks a second
    repeat_action_probability    0.0          the chance that a tick repeats the input before
    reward                       points: 1    a dict of weights: points, rocks_hit, ships_lost,
                                              shots_fired, ticks_alive, near_misses, thrust,
                                              waves_cleared, kills, wins. Those left out are 0
    cost, cost_limit             None         such weights, for info["cost"]; an episode's limit
    observe_cost                 False        append the share of that limit spent to a state
    reward_clip                  False        clip each reward to [-1, 1]
    terminal_on_life_loss        False        end the episode when any ship is lost
    max_episode_ticks            108,000      truncate after this many ticks
    random_rules                 {}           rules to draw for each episode, such as
                                              {"rock_speed": {"min": 80, "max": 200}}
    evaluation_rules             {}           other ranges for them, on evaluation seeds
    observe_rules                False        append the drawn values to a state observation
    num_levels, start_level      0, 0         a finite set of games; 0 is no limit
    sight_radius, sight_angle    None         hide what lies outside them, in px and degrees
    opponents, teammates         "autopilot"  with several players, who plays the other seats: a
                                              built-in agent, a saved policy, or a list to draw from
    teammate_weight              0            the share of team-mates' rewards in a player's own
    opponent_weight              0            the same for other teams: -1 is zero-sum
    record_dir, record_every     None, 1      write every episode there as a .replay file
    info                         None         "full": the same keys at every step and reset
    render_mode                  None         "rgb_array" or "human"
    ===========================  ===========  ====================================================

    The "ale" actions are 0 NOOP, 1 FIRE, 2 UP, 3 RIGHT, 4 LEFT, 5 DOWN, 6 UPRIGHT, 7 UPLEFT,
    8 UPFIRE, 9 RIGHTFIRE, 10 LEFTFIRE, 11 DOWNFIRE, 12 UPRIGHTFIRE and 13 UPLEFTFIRE. UP thrusts
    and DOWN is hyperspace. The buttons are left, right, thrust, fire and hyperspace. A
    continuous action is turn (right is positive), thrust, and fire and hyperspace (above 0).

    ``info`` holds ``seed``, ``score`` and ``lives``; with sticky actions, ``executed_action``; and
    at an episode's end, ``ticks``, ``wave``, ``shots``, ``hits`` and ``deaths``.

    docs/environments.md gives every observation index.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 15}  # noqa: RUF012

    def __init__(self, **options: Any) -> None:
        self._make(options, num_envs=None, autoreset="Disabled", num_threads=None, copy=True)
        self.observation_space, self.action_space = self._spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """Starts the game ``Game(seed=seed)``; with no seed, one derived from the last episode's.

        ``options={"rules": ...}`` changes the rules from this episode on.
        """
        rules = None
        if options:
            refuse_unknown_reset_options(options, ["rules"])
            rules = [self._rules_of(options.get("rules"))]
        result = self._reset([seed], rules)
        if seed is not None:
            super().reset(seed=int(seed))
        return result

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        """Plays ``frameskip`` ticks, or fewer if the episode ends."""
        result = step_one(self._batch, action)
        if self._is_shown:
            self.render()
        return result

    def get_keys_to_action(self) -> dict[tuple[str, ...], Any]:
        """For ``gymnasium.utils.play``: A and D turn, W thrusts, Space fires and S jumps."""
        keys = {Input.LEFT: "a", Input.RIGHT: "d", Input.THRUST: "w", Input.FIRE: " "}
        keys[Input.HYPERSPACE] = "s"
        action_set = self.options["action_set"]

        def spelt(held: int, ale_action: int) -> Any:
            buttons = np.array([held & button > 0 for button in keys], np.int8)
            if action_set == "continuous":
                return np.array([buttons[1] - buttons[0], *buttons[2:]], np.float32)
            return buttons if action_set == "buttons" else ale_action

        return {
            tuple(key for button, key in keys.items() if held & button): spelt(held, action)
            for held, action in enumerate(_native.NEAREST_ALE_ACTIONS)
            if held
        }

    @property
    def ale(self) -> NoReturn:
        """What the Atari wrappers reach for."""
        raise AttributeError(
            "this is no ALE game, so leave the Atari wrappers out: "
            'obs_type="pixels" gives stacked 84×84 frames by itself'
        )

    _frameskip = 1
    """Lets ``AtariPreprocessing`` get as far as ``ale``, and not ask for another frameskip."""

    def restore_state(self, state: EnvState) -> NDArray[Any]:
        """Goes back to a state of an env with the same options, and returns its observation."""
        return self._batch.restore_state(state, None)

    def rollouts(self, actions: ArrayLike, *, reseed: int | bool | None = None) -> Rollouts:
        """Plays K action sequences, of shape (K, T), from the present state without moving the env.

        They all meet the same made-up future, which depends only on the state. ``reseed`` gives
        another: that of a seed, a random one if True, or the true future if False.
        """
        return self._rollouts(0, actions, reseed)


AsteroidsEnv.__module__ = "asteroids_rl"
