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
from engine.world.rules import Position
from engine.world.world import Cell, World

ENVIRONMENT_ID = "GridworldStudio-v0"

_COLOUR_OF = {
    Cell.FLOOR: (250, 250, 247),
    Cell.START: (200, 230, 201),
    Cell.WALL: (66, 66, 66),
    Cell.GOAL: (86, 180, 233),
    Cell.FORBIDDEN: (240, 180, 60),
    Cell.HOLE: (60, 40, 110),
    Cell.CLIFF: (150, 90, 50),
    Cell.DOOR: (0, 110, 110),
    Cell.COIN: (250, 225, 60),
    Cell.KEY: (0, 190, 170),
}
_COLOURS = np.array([_COLOUR_OF[kind] for kind in Cell], np.uint8)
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
        return self.s, self._info(1 / len(self._starts))

    def action_mask(self, state: int) -> Array:
        """1 for each action of A(s). Any other acts as the first of those."""
        return np.array(self._table.mdp.allowed[self._table.rows[state]], np.int8)

    def _info(self, probability: float) -> dict[str, Any]:
        return {"prob": probability, "action_mask": self.action_mask(self.s)}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise InputError(tr("action: must be a whole number from 0 to {most}", most=self._table.actions - 1))
        outcomes = self._table.mdp.outcomes(int(self._table.rows[self.s]), int(action))
        if not outcomes:
            return self.s, 0.0, True, False, self._info(1.0)
        left = self.np_random.random()
        for outcome in outcomes:
            left -= outcome.probability
            if left < 0:
                break
        self.s = int(self._table.state_of[outcome.next])
        return self.s, outcome.reward, bool(self._table.is_terminal[self.s]), False, self._info(outcome.probability)

    def render(self) -> Any:
        state = int(self._table.rows[self.s])
        agent = self._table.mdp.space.position(state)
        held = self.world.held_in(state)
        cells = self.world.cells.copy()
        for item in self.world.items.taken(held):
            cells[item] = Cell.FLOOR
        if held & self.world.items.keys:
            cells[self.world.is_door] = Cell.FLOOR
        if self.render_mode == "ansi":
            return _text(cells, agent)
        return self._picture(cells, agent) if self.render_mode == "rgb_array" else None

    def _picture(self, cells: Array, agent: Position | None) -> Array:
        side = min(_LARGEST_CELL, _PICTURE_SIDE // max(cells.shape))
        picture = _COLOURS[cells].repeat(side, 0).repeat(side, 1)
        if side >= 6:
            picture[::side] = picture[:, ::side] = picture[-1] = picture[:, -1] = _LINE_COLOUR
            fenced = self.world.fenced_sides
            by_cell = picture.reshape(cells.shape[0], side, cells.shape[1], side, 3).swapaxes(1, 2)
            for turns in range(4):
                np.rot90(by_cell, turns, (2, 3))[fenced >> turns & 1 == 1, : side // 6] = _COLOURS[Cell.WALL]
        if agent:
            offsets = np.arange(side) - (side - 1) / 2
            disc = np.hypot(offsets[:, None], offsets) <= max(0.3 * side, 1)
            picture[agent[0] * side :, agent[1] * side :][:side, :side][disc] = _AGENT_COLOUR
        return picture


def _text(cells: Array, agent: Position | None) -> str:
    lines = World(cells).letters()
    if agent:
        row, column = agent
        lines[row] = f"{lines[row][:column]}@{lines[row][column + 1 :]}"
    return "\n".join(lines) + "\n"


gymnasium.register(ENVIRONMENT_ID, f"{__name__}:GridworldEnv")
