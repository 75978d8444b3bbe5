"""Any world as a Gymnasium environment. Importing this module registers it; it needs the `gymnasium` extra.

    gymnasium.make("gridworld_studio.gym:GridworldStudio-v0", world="my-world.json")

States are numbered as in the MDP export.
"""

from functools import cached_property
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from engine.arrays import Array
from engine.errors import InputError
from engine.files.examples import example
from engine.files.opening import open_file
from engine.files.transitions import Transitions
from engine.language import tr
from engine.mdp.compiler import compile_world
from engine.world.world import World

ENVIRONMENT_ID = "GridworldStudio-v0"

# In the order of Cell: floor, start, wall, goal, forbidden, hole, cliff.
_COLOURS = np.array(
    [(250, 250, 247), (200, 230, 201), (66, 66, 66), (86, 180, 233), (240, 180, 60), (60, 40, 110), (150, 90, 50)],
    np.uint8,
)
_LINE_COLOUR, _AGENT_COLOUR = (190, 190, 190), (213, 50, 40)
_PICTURE_SIDE, _LARGEST_CELL = 1000, 48  # pixels


class GridworldEnv(gymnasium.Env[int, int]):
    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012 (Gymnasium's declaration)

    def __init__(self, world: World | Path | str | None = None, render_mode: str | None = None) -> None:
        """`world` is a World or any file that the program opens; without it, Zhao's 5x5 world."""
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(tr("render_mode: must be ansi, rgb_array or None"))
        if not isinstance(world, World):
            world = (example("zhao-fig3.4a") if world is None else open_file(world)).world
        self._table = Transitions(compile_world(world))
        if not world.begins_episode.any():
            raise InputError(tr("map: every state ends the episode, so none can begin"))
        self.world = world
        self.gamma = world.gamma
        self.render_mode = render_mode
        self.observation_space = Discrete(self._table.count)  # type: ignore[assignment]
        self.action_space = Discrete(self._table.actions)  # type: ignore[assignment]
        self.initial_state_distrib = self._table.start()
        self._starts = np.flatnonzero(self.initial_state_distrib)
        self.s = int(self._starts[0])

    @cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """`P[s][a]` lists (probability, next state, reward, terminated). It is built on first use; steps need none."""
        rows = (row for states in self._table.spans() for row in self._table.as_lists(states))
        return {state: dict(enumerate(row)) for state, row in enumerate(rows)}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.s = int(self._starts[self.np_random.integers(len(self._starts))])
        return self.s, {"prob": 1 / len(self._starts)}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise InputError(tr("action: must be a whole number from 0 to {most}", most=self._table.actions - 1))
        outcomes = self._table.mdp.outcomes(int(self._table.rows[self.s]), int(action))
        if not outcomes:
            return self.s, 0.0, True, False, {"prob": 1.0}
        left = self.np_random.random()
        for outcome in outcomes:
            left -= outcome.probability
            if left < 0:
                break
        self.s = int(self._table.state_of[outcome.next])
        return self.s, outcome.reward, bool(self._table.is_terminal[self.s]), False, {"prob": outcome.probability}

    def render(self) -> Any:
        # The end state lies just past the last row, so the agent is not drawn there.
        row, column = self.world.position(self._table.rows[self.s])
        if self.render_mode == "ansi":
            return self._text(row, column)
        return self._picture(row, column) if self.render_mode == "rgb_array" else None

    def _text(self, row: int, column: int) -> str:
        lines = self.world.letters()
        if row < len(lines):
            lines[row] = f"{lines[row][:column]}@{lines[row][column + 1 :]}"
        return "\n".join(lines) + "\n"

    def _picture(self, row: int, column: int) -> Array:
        side = min(_LARGEST_CELL, _PICTURE_SIDE // max(self.world.shape))
        picture = _COLOURS[self.world.cells].repeat(side, 0).repeat(side, 1)
        if side >= 6:
            picture[::side] = picture[:, ::side] = picture[-1] = picture[:, -1] = _LINE_COLOUR
        if row < self.world.shape[0]:
            offsets = np.arange(side) - (side - 1) / 2
            disc = np.hypot(offsets[:, None], offsets) <= max(0.3 * side, 1)
            picture[row * side :, column * side :][:side, :side][disc] = _AGENT_COLOUR
        return picture


gymnasium.register(ENVIRONMENT_ID, f"{__name__}:GridworldEnv")
