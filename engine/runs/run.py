"""A Run: one algorithm at work in one world."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from engine.algorithms.catalogue import find
from engine.algorithms.core.agent import begin_episode
from engine.algorithms.core.algorithm import Algorithm, Tables, Task
from engine.algorithms.core.driver import MOVING
from engine.algorithms.core.records import Finish, Unit, Until
from engine.algorithms.core.settings import Settings, resolve
from engine.algorithms.core.targets import Target
from engine.arrays import Floats, Ints, Record
from engine.errors import InputError
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.mdp.compiler import compile_world
from engine.world.world import World

UNITS: tuple[Unit, ...] = ("ticks", "steps", "episodes", "sweeps", "phases")
# Work is cut into slices of about this long, so that it can be watched and cancelled.
SLICE_SECONDS = 0.008
# Given to `drive` in place of an action: leave this episode, and stand at a start.
NEW_EPISODE = -2
# V or Q to start from. It has a row for each cell with each holding, and None where it says nothing.
StartingTable = tuple[tuple[float | None, ...], ...]


class Change(NamedTuple):
    """The world that a learner finds itself in after so many moves."""

    step: int
    world: World | CompiledWorld


def table_fits(table: StartingTable, world: World) -> bool:
    return len(table) == world.end and len(table[0]) in (1, len(world.rules.actions))


def check_later_world(later: World, first: World) -> None:
    if not later.has_tables_like(first):
        raise InputError(tr("change: the later world must have the same size and actions as the first"))


def world_of(world: World | CompiledWorld) -> World:
    return world if isinstance(world, World) else world.world


def until_count(unit: Unit, count: int, finished: bool = False) -> Until:
    return Until(finished=finished)._replace(**{unit: int(count)})  # type: ignore[arg-type]


class Run:
    """`checkpoint` is called between slices of long work, and may raise `Cancelled`."""

    def __init__(
        self,
        world: World | CompiledWorld,
        algorithm: str | Algorithm[Any],
        settings: Mapping[str, object] | None = None,
        seed: int = 0,
        checkpoint: Callable[[], None] | None = None,
        table: StartingTable | None = None,
        change: Change | None = None,
    ) -> None:
        self.algorithm: Algorithm[Any] = find(algorithm) if isinstance(algorithm, str) else algorithm
        values = resolve(self.algorithm.settings, settings or {})
        if seed < 0:
            raise InputError(tr("seed: {seed} is negative", seed=seed))
        self.mdp = compile_world(world) if isinstance(world, World) else world
        self._checkpoint = checkpoint
        self.table = table
        self.first_mdp = self.mdp if change else None  # Kept only where it is needed, as it may be large.
        self.planned = change
        if change:
            check_later_world(world_of(change.world), self.world)
        self._table = None if table is None else self._checked(table)
        self.task = self._task(self.mdp, values, seed)
        self.state = self.algorithm.start(self.task)
        self._slice_ticks = 256
        self._has_changed = False

    def _checked(self, table: StartingTable) -> Floats:
        if not self.algorithm.starts_from_tables:
            raise InputError(tr("table: {name} keeps no table, so it cannot start from one", name=self.algorithm.name))
        if not table_fits(table, self.world) or len(set(map(len, table))) > 1:
            message = tr("table: this world needs {rows:,} rows, each of 1 or {actions} numbers")
            raise InputError(message.format(rows=self.world.end, actions=self.mdp.model.actions))
        return np.array([*table, [None] * len(table[0])], np.float64)

    def _task(self, mdp: CompiledWorld, settings: Settings, seed: int) -> Task:
        table = self._table if self._table is not None and len(self._table) == mdp.rows else None
        return self.algorithm.task(mdp, settings, seed, self._checkpoint, table)

    @property
    def world(self) -> World:
        return self.mdp.world

    @property
    def clock(self) -> Record:
        return self.state.clock[0]

    @property
    def target(self) -> Target:
        return self.algorithm.target(self.task, self.state)

    def count(self, unit: Unit) -> int:
        return int(self.clock[unit])

    def counts(self) -> dict[Unit, int]:
        clock = self.clock
        return {unit: int(clock[unit]) for unit in UNITS}

    @property
    def finish(self) -> Finish:
        finish = Finish(self.clock.finish)
        return Finish.NOT_YET if finish == Finish.VALUES_SETTLED else finish  # It was cancelled while judging.

    def tables(self, states: Ints | None = None) -> Tables:
        return self.algorithm.tables(self.task, self.state, np.arange(self.mdp.rows) if states is None else states)

    def advance(self, unit: Unit, count: int = 1) -> None:
        """Works for exactly that many more steps, episodes, sweeps, phases or ticks."""
        self.advance_until(self.after(unit, count))

    def after(self, unit: Unit, count: int, finished: bool = False) -> Until:
        if unit not in self.algorithm.step_sizes:
            usual = ", ".join(each for each in self.algorithm.step_sizes if each not in ("ticks", "phases"))
            raise InputError(tr("{unit}: {name} counts {usual}", unit=unit, name=self.algorithm.name, usual=usual))
        return until_count(unit, self.count(unit) + count, finished)

    def usual_end(self) -> Until:
        """Where a run with no limit stops."""
        limit = self.algorithm.default_limit
        return Until() if limit is None else until_count(self.algorithm.axis, limit, finished=True)

    def advance_until(self, until: Until) -> None:
        while not self.work_toward(until):
            if self.task.checkpoint:
                self.task.checkpoint()

    def work_toward(self, until: Until) -> bool:
        """Does one slice of work. True if it got there."""
        planned = self.planned
        if not (planned and self._awaits_change and planned.step < until.steps):
            return self._work_toward(until)
        has_arrived = self._work_toward(until._replace(steps=planned.step))
        has_more = self.count("ticks") < until.ticks and self.count("episodes") < until.episodes
        if has_arrived and has_more and self.count("steps") == planned.step:
            self._make_change(planned)
            return False
        return has_arrived

    @property
    def _awaits_change(self) -> bool:
        return not self._has_changed

    def _make_change(self, planned: Change) -> None:
        self.change(planned.world, self.task.settings, self.task.seed)
        self._has_changed = True

    def _work_toward(self, until: Until) -> bool:
        slice_end = self.count("ticks") + self._slice_ticks
        started = time.perf_counter()
        self.algorithm.advance(self.task, self.state, until._replace(ticks=min(until.ticks, slice_end)))
        ticks = self.count("ticks")
        if ticks < slice_end:
            return True
        room = SLICE_SECONDS / (time.perf_counter() - started)
        self._slice_ticks = max(1, int(self._slice_ticks * min(room, 8)))
        return ticks >= until.ticks

    def can_continue_with(self, world: World, settings: Settings) -> bool:
        """False if these need a new run."""
        fixed = (each.name for each in self.algorithm.settings if each.restarts)
        return world.has_tables_like(self.world) and all(settings[name] == self.task.settings[name] for name in fixed)

    def change(self, world: World | CompiledWorld, settings: Settings, seed: int) -> None:
        """Carries on from the present tables. `settings` is complete, and `can_continue_with` holds."""
        if isinstance(world, World):
            world = self.mdp if world.acts_as(self.world) else compile_world(world)
        task = self._task(world, settings, seed)
        adapt = self.algorithm.adapt if world.space == self.mdp.space else self.algorithm.carried_over
        self.state = adapt(self.task, task, self.state)
        self.mdp, self.task = world, task

    def drive(self, action: int) -> None:
        """Makes the user's move, and learns what can be learned from it so far."""
        if action == NEW_EPISODE:
            self.advance("steps", 0)
            self.steer(action)
            return
        self.steer(action)
        steps = self.count("steps")
        while self.count("steps") == steps:
            self.advance("ticks")
        self.advance_until(self.algorithm.after_driving(self.state))

    def steer(self, action: int) -> None:
        clock = self.clock
        if action == NEW_EPISODE:
            random = np.random.default_rng([self.task.seed, self.count("ticks")])
            begin_episode(clock, int(random.choice(self.mdp.model.starts)))
            clock.stage = MOVING
        else:
            clock.driven_action = action
