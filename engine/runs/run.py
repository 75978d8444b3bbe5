"""A Run: one algorithm at work in one world."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from engine.algorithms.agent import MOVING, NO_ACTION
from engine.algorithms.base import Algorithm, Tables, Task, Unit, clock_of
from engine.algorithms.catalogue import find
from engine.algorithms.learner import Learner
from engine.algorithms.records import Finish, Until
from engine.algorithms.settings import Settings, as_record, resolve
from engine.arrays import Ints
from engine.errors import InputError
from engine.language import tr
from engine.mdp.compiler import compile_world
from engine.mdp.model import MDP
from engine.world.world import World

UNITS: tuple[Unit, ...] = ("ticks", "steps", "episodes", "sweeps", "phases")
# Work is cut into slices of about this long, so that it can be watched and cancelled.
SLICE_SECONDS = 0.008
# Given to `drive` in place of an action: leave this episode, and stand at a start.
NEW_EPISODE = -2


def until_count(unit: Unit, count: int, finished: bool = False) -> Until:
    return Until(finished=finished)._replace(**{unit: int(count)})  # type: ignore[arg-type]


class Run:
    """`checkpoint` is called between slices of long work, and may raise `Cancelled`."""

    def __init__(
        self,
        world: World | MDP,
        algorithm: str,
        settings: Mapping[str, object] | None = None,
        seed: int = 0,
        checkpoint: Callable[[], None] | None = None,
    ) -> None:
        self.algorithm: Algorithm[Any] = find(algorithm)
        values = resolve(self.algorithm.settings, settings or {})
        if seed < 0:
            raise InputError(tr("seed: {seed} is negative", seed=seed))
        mdp = world if isinstance(world, MDP) else compile_world(world)
        self.task = Task(mdp, values, as_record(self.algorithm.settings, values), seed, checkpoint)
        self.state = self.algorithm.start(self.task)
        self._slice_ticks = 256

    @property
    def mdp(self) -> MDP:
        return self.task.mdp

    @property
    def world(self) -> World:
        return self.task.mdp.world

    def count(self, unit: Unit) -> int:
        return int(clock_of(self.state)[unit])

    def counts(self) -> dict[Unit, int]:
        clock = clock_of(self.state)
        return {unit: int(clock[unit]) for unit in UNITS}

    @property
    def finish(self) -> Finish:
        finish = Finish(clock_of(self.state)["finish"])
        return Finish.NOT_YET if finish == Finish.VALUES_SETTLED else finish  # It was cancelled while judging.

    def tables(self, cells: Ints | None = None) -> Tables:
        return self.algorithm.tables(self.task, self.state, np.arange(self.mdp.rows) if cells is None else cells)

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
        slice_end, started = self.count("ticks") + self._slice_ticks, time.perf_counter()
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

    def change(self, world: World | MDP, settings: Settings, seed: int) -> None:
        """Carries on from the present tables. `settings` is complete, and `can_continue_with` holds."""
        if isinstance(world, World):
            world = self.mdp if world.acts_as(self.world) else compile_world(world)
        record = as_record(self.algorithm.settings, settings)
        task = replace(self.task, mdp=world, settings=settings, record=record, seed=seed)
        self.state = self.algorithm.adapt(self.task, task, self.state)
        self.task = task

    def drive(self, action: int) -> None:
        """Makes the user's move, and learns what can be learned from it so far."""
        assert isinstance(self.algorithm, Learner) and self.algorithm.can_be_driven
        if action == NEW_EPISODE:
            self.advance("steps", 0)
            self.steer(action)
            return
        self.steer(action)
        steps = self.count("steps")
        while self.count("steps") == steps:
            self.advance("ticks")
        if not (self.algorithm.waits_for_next_action and clock_of(self.state)["cell"] >= 0):
            self.advance("steps", 0)

    def steer(self, action: int) -> None:
        clock = clock_of(self.state)
        if action != NEW_EPISODE:
            clock["driven_action"] = action
            return
        random = np.random.default_rng([self.task.seed, self.count("ticks")])
        clock["cell"], clock["time"], clock["total"] = random.choice(self.mdp.model.starts), 0, 0
        clock["stage"], clock["next_action"] = MOVING, NO_ACTION
