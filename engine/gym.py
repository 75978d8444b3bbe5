"""Any world as a Gymnasium environment. Importing this module registers it; it needs the `gymnasium` extra.

    gymnasium.make("gridworld_studio.gym:GridworldStudio-v0", world="my-world.json")

States are numbered as in the MDP export.
"""

from bisect import bisect
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import accumulate
from numbers import Integral
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from engine.arrays import Array, Ints, frozen
from engine.drawing import drawing
from engine.errors import InputError
from engine.files.diagnosis import fail
from engine.files.examples import named_world
from engine.files.transitions import Transitions
from engine.language import tr
from engine.mdp.compiler import compile_world
from engine.mdp.model import Outcome
from engine.world.world import Cell, World

ENVIRONMENT_ID = "GridworldStudio-v0"

_AGENT_COLOUR = (213, 50, 40)
_PICTURE_SIDE, _LARGEST_CELL = 1000, 48  # pixels
_PAIRS_KEPT, _PICTURES_KEPT = 100_000, 16


class GridworldEnv(gymnasium.Env[int, int]):
    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012 (Gymnasium's declaration)

    def __init__(self, world: World | Path | str | None = None, render_mode: str | None = None) -> None:
        """`world` is a World, an example's name or any file that the program opens; without it, Zhao's 5x5 world."""
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(tr("render_mode: must be ansi, rgb_array or None"))
        if not isinstance(world, World):
            world = named_world(world or "zhao-fig3.4a")
        self.table = Transitions(compile_world(world))
        if not world.begins_episode.any():
            raise InputError(tr("map: every state ends the episode, so none can begin"))
        self.world = world
        self.gamma = world.gamma
        self.render_mode = render_mode
        self.observation_space = Discrete(self.table.count)  # type: ignore[assignment]
        self.action_space = Discrete(self.table.actions)  # type: ignore[assignment]
        self.initial_state_distrib = self.table.start()
        self.starts = np.flatnonzero(self.initial_state_distrib)
        self.masks = frozen(self.table.mdp.allowed[self.table.rows].astype(np.int8))
        self.s = int(self.starts[0])
        self._outcomes: dict[tuple[int, int], tuple[list[float], list[tuple[Outcome, bool]]]] = {}

    @cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """`P[s][a]` lists (probability, next state, reward, terminated). It is built on first use; steps need none."""
        rows = (row for states in self.table.spans() for row in self.table.as_lists(states))
        return {state: dict(enumerate(row)) for state, row in enumerate(rows)}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        starts = self.starts_by(options)
        self.s = int(starts[self.np_random.integers(len(starts))])
        return self.s, {"prob": 1 / len(starts), "action_mask": self.action_mask(self.s)}

    def starts_by(self, options: dict[str, Any] | None) -> Ints:
        """`start` is a state's number, or a cell with nothing taken."""
        if unknown := (options or {}).keys() - {"start"}:
            fail("options", tr("{key} is not known; the one option is start", key=repr(unknown.pop())))
        if (start := (options or {}).get("start")) is None:
            return self.starts
        table = self.table
        if np.shape(start) == (2,) and all(isinstance(each, Integral) for each in start):
            cell = int(start[0]), int(start[1])
            is_state = self.world.contains(cell) and table.mdp.is_state[self.world.index(cell)]
            start = table.state_of[self.world.index(cell)] if is_state else None
        if not (isinstance(start, Integral) and 0 <= int(start) < table.count) or table.is_terminal[int(start)]:
            fail("options", tr("start must be the number, or the (row, column), of a state where the agent can act"))
        return np.array([start])

    def action_mask(self, state: int) -> Array:
        """1 for each action of A(s). Any other acts as the first of those."""
        return self.masks[state].copy()  # type: ignore[no-any-return]

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not (type(action) in (int, np.int64) and (known := self._outcomes.get((self.s, action)))):
            known = self._look_up(action)
        bounds, outcomes = known
        (chance, self.s, reward), ends = outcomes[bisect(bounds, self.np_random.random())]
        return self.s, reward, ends, False, {"prob": chance, "action_mask": self.masks[self.s].copy()}

    def _look_up(self, action: int) -> tuple[list[float], list[tuple[Outcome, bool]]]:
        """A pair's outcomes, after the chances at which each gives way to the next."""
        table = self.table
        if not self.action_space.contains(action):
            raise InputError(tr("action: must be a whole number from 0 to {most}", most=table.actions - 1))
        row = int(table.rows[self.s])
        outcomes = table.mdp.outcomes(row, int(action)) or [Outcome(1.0, row, 0.0)]
        outcomes = [each._replace(next=int(table.state_of[each.next])) for each in outcomes]
        if len(self._outcomes) == _PAIRS_KEPT:
            self._outcomes.clear()
        bounds = list(accumulate(each.probability for each in outcomes[:-1]))
        known = bounds, [(each, bool(table.is_terminal[each.next])) for each in outcomes]
        self._outcomes[int(self.s), int(action)] = known
        return known

    def render(self) -> Any:
        state = int(self.table.rows[self.s])
        agent = self.table.mdp.space.position(state)
        held = self.world.held_in(state)
        if self.render_mode == "ansi":
            lines = _as_left(self.world, held).letters()
            if agent:
                row, column = agent
                lines[row] = f"{lines[row][:column]}@{lines[row][column + 1 :]}"
            return "\n".join(lines) + "\n"
        if self.render_mode is None:
            return None
        picture = self._ground(held).copy()
        if agent:
            side = len(picture) // self.world.shape[0]
            offsets = np.arange(side) - (side - 1) / 2
            disc = np.hypot(offsets[:, None], offsets) <= max(0.25 * side, 1)
            picture[agent[0] * side :, agent[1] * side :][:side, :side][disc] = _AGENT_COLOUR
        return picture

    @cached_property
    def _ground(self) -> Any:
        """The picture without the agent, by what it holds."""
        side = min(_LARGEST_CELL, _PICTURE_SIDE // max(self.world.shape))
        return lru_cache(_PICTURES_KEPT)(lambda held: drawing().pixels_of(_as_left(self.world, held), side))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_ground"}


def _as_left(world: World, held: int) -> World:
    """Without the items that are taken, and the doors that a key has opened."""
    cells = world.cells.copy()
    for item in world.items.taken(held):
        cells[item] = Cell.FLOOR
    if held & world.items.keys:
        cells[world.is_door] = Cell.FLOOR
    return replace(world, cells=cells)


class GridworldVectorEnv(VectorEnv[Array, Array, Array]):
    """Many agents in one world, stepped together by NumPy. One whose episode is over begins anew at its next step."""

    metadata = {**GridworldEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        world: World | Path | str | None = None,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._single = single = GridworldEnv(world, render_mode)
        self.num_envs = num_envs
        self.render_mode = render_mode
        self.world, self.gamma = single.world, single.gamma
        self.single_observation_space, self.single_action_space = single.observation_space, single.action_space
        self.observation_space = batch_space(single.observation_space, num_envs)
        self.action_space = batch_space(single.action_space, num_envs)
        self._limit = max_episode_steps if max_episode_steps and max_episode_steps > 0 else np.inf
        self._model = single.table.mdp.model
        # One search in the running sum of all chances draws an outcome of any pair.
        self._sums = np.append(0.0, self._model.probability.cumsum())
        self._states = np.full(num_envs, single.s)
        self._steps = np.zeros(num_envs, np.int64)
        self._is_over = np.zeros(num_envs, bool)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        options = dict(options or {})
        which = options.pop("reset_mask", np.ones(self.num_envs, bool))
        starts = self._single.starts_by(options)
        self._begin(which, starts)
        return self._states.copy(), self._info(np.full(self.num_envs, 1 / len(starts)))

    def _begin(self, which: Array, starts: Ints) -> None:
        self._states[which] = starts[self.np_random.integers(len(starts), size=np.count_nonzero(which))]
        self._steps[which] = 0
        self._is_over = self._is_over & ~which

    def _info(self, chances: Array) -> dict[str, Any]:
        masks = self._single.masks.take(self._states, axis=0)
        return {
            "prob": chances,
            "_prob": np.ones(self.num_envs, bool),
            "action_mask": masks,
            "_action_mask": np.ones(self.num_envs, bool),
        }

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        table, model = self._single.table, self._model
        actions = np.asarray(actions)
        if (
            actions.shape != (self.num_envs,)
            or actions.dtype.kind not in "iu"
            or (actions := actions.astype(np.int64)).view(np.uint64).max() >= table.actions
        ):
            raise InputError(
                tr("actions: give {count} whole numbers from 0 to {most}", count=self.num_envs, most=table.actions - 1)
            )
        pairs = table.rows[self._states] * table.actions + actions
        rolls = self._sums[model.first[pairs]] + self.np_random.random(self.num_envs)
        # An agent that has ended has no outcomes. What is drawn for it is replaced below.
        outcomes = np.minimum(self._sums.searchsorted(rolls, "right"), model.first[pairs + 1]) - 1
        self._states = table.state_of[model.next[outcomes]]
        rewards, chances = model.reward[outcomes], model.probability[outcomes]
        self._steps += 1
        if (was_over := self._is_over).any():
            self._begin(was_over, self._single.starts)
            rewards[was_over], chances[was_over] = 0.0, 1 / len(self._single.starts)
        terminated, truncated = table.is_terminal[self._states], self._steps >= self._limit
        self._is_over = terminated | truncated
        return self._states.copy(), rewards, terminated, truncated, self._info(chances)

    def render(self) -> Any:
        frames = []
        for state in self._states.tolist():
            self._single.s = state
            frames.append(self._single.render())
        return tuple(frames)


gymnasium.register(ENVIRONMENT_ID, f"{__name__}:GridworldEnv", vector_entry_point=f"{__name__}:GridworldVectorEnv")
