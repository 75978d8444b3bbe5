"""Rewinding. A run is determined by its start and a log of changes, so any moment is a checkpoint plus replay.

The moment "tick t" includes the changes made at t.
"""

import bisect
import copy
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.algorithms.core.algorithm import Algorithm
from engine.algorithms.core.records import NEVER, Unit, Until
from engine.algorithms.core.settings import Settings
from engine.mdp.compiled import CompiledWorld
from engine.mdp.compiler import compile_world
from engine.runs.run import Change, Run, StartingTable, until_count
from engine.world.patch import Patch
from engine.world.world import World

# With the curves' share, history stays under 256 MB.
CHECKPOINT_BYTES = 150_000_000
EVENT_BYTES = 60_000_000
# Seconds of work between checkpoints, until they must thin out.
_FIRST_SPACING = 0.02
# Large states are kept less often, so that copying takes a small share of the time.
_BYTES_PER_SECOND = 100e6


@dataclass(frozen=True)
class Event:
    counts: Mapping[Unit, int]
    patch: Patch | None
    settings: Settings
    seed: int
    driven_action: int | None = None
    is_planned: bool = False

    @property
    def nbytes(self) -> int:
        return 1000 + (self.patch.nbytes if self.patch else 0)


@dataclass(frozen=True)
class _Checkpoint:
    counts: Mapping[Unit, int]
    events_done: int
    world: World
    settings: Settings
    seed: int
    state: Any  # None at the start of the run, which can be made again
    nbytes: int


@dataclass(frozen=True)
class History:
    """A run's past and future, and the moment that it stands at."""

    ticks: int
    furthest: Mapping[Unit, int]
    events: list[Event]
    checkpoints: list[_Checkpoint]


def _nbytes(state: Any) -> int:
    return state.nbytes if isinstance(state, np.ndarray) else sum(_nbytes(part) for part in state)


class RecordedRun(Run):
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
        super().__init__(world, algorithm, settings, seed, checkpoint, table, change)
        self.events: list[Event] = []
        self.furthest = self.counts()
        self._events_done = self._event_bytes = 0
        self._checkpoints = [_Checkpoint(self.counts(), 0, self.world, self.task.settings, seed, None, 0)]
        self._spacing = _FIRST_SPACING
        self._unsaved_seconds = 0.0

    @property
    def earliest(self) -> Mapping[Unit, int]:
        """The oldest moment that can still be reached."""
        return self._checkpoints[0].counts if self._checkpoints else self.counts()

    @property
    def in_past(self) -> bool:
        return self.count("ticks") < self.furthest["ticks"]

    @property
    def has_later_world(self) -> bool:
        return any(event.patch for event in self.events[self._events_done :])

    @property
    def nbytes(self) -> int:
        return self._event_bytes + sum(each.nbytes for each in self._checkpoints)

    def work_toward(self, until: Until) -> bool:
        started = time.perf_counter()
        next_event = self.events[self._events_done].counts["ticks"] if self._events_done < len(self.events) else NEVER
        # A planner that had finished may have been stepped further, or edited.
        finished = until.finished and not self.in_past
        stop = min(until.ticks, next_event, self.furthest["ticks"] if self.in_past else NEVER)
        arrived = super().work_toward(until._replace(ticks=stop, finished=finished))
        ticks = self.count("ticks")
        self._replay_due_events()
        if ticks > self.furthest["ticks"]:
            self.furthest = self.counts()
            self._note_work(time.perf_counter() - started)
        return arrived and (ticks < stop or ticks >= until.ticks)

    @property
    def has_changed(self) -> bool:
        """Whether the planned change lies behind."""
        return any(event.is_planned for event in self.events[: self._events_done])

    @property
    def _awaits_change(self) -> bool:
        """Once it is made, it is an event like any other."""
        assert self.planned
        is_logged = any(event.is_planned for event in self.events)
        return self.count("steps") <= self.planned.step and not is_logged

    def _make_change(self, planned: Change) -> None:
        self.furthest = self.counts()
        self.change(planned.world, self.task.settings, self.task.seed)
        self.events[-1:] = [replace(event, is_planned=True) for event in self.events[-1:]]

    def _replay_due_events(self) -> None:
        while self._events_done < len(self.events):
            event = self.events[self._events_done]
            if event.counts["ticks"] != self.count("ticks"):
                break
            if event.driven_action is not None:
                super().steer(event.driven_action)
            else:
                world = compile_world(event.patch.applied(self.world)) if event.patch else self.mdp
                super().change(world, event.settings, event.seed)
            self._events_done += 1

    def change(self, world: World | CompiledWorld, settings: Settings, seed: int) -> None:
        started = time.perf_counter()
        before = self.mdp
        super().change(world, settings, seed)
        self._log(Event(self.counts(), None if self.mdp is before else Patch(before.world, self.world), settings, seed))
        self._note_work(time.perf_counter() - started)

    def steer(self, action: int) -> None:
        super().steer(action)
        self._log(Event(self.counts(), None, self.task.settings, self.task.seed, action))

    def _log(self, event: Event) -> None:
        """A change made in the past replaces the future."""
        self._event_bytes += event.nbytes - sum(each.nbytes for each in self.events[self._events_done :])
        self.events[self._events_done :] = [event]
        while self._checkpoints and self._checkpoints[-1].counts["ticks"] > event.counts["ticks"]:
            self._checkpoints.pop()
        self._events_done += 1
        self.furthest = self.counts()
        if self._event_bytes > EVENT_BYTES:
            self._forget_oldest()

    def _note_work(self, seconds: float) -> None:
        self._unsaved_seconds += seconds
        if self._unsaved_seconds >= self._spacing and self._unsaved_seconds * _BYTES_PER_SECOND >= _nbytes(self.state):
            self._save()

    def _save(self) -> None:
        self._unsaved_seconds = 0.0
        size = _nbytes(self.state) + _nbytes([self.world.cells, *self.world.layers.values()]) + 4000
        kept = self._checkpoints
        while len(kept) > 1 and sum(each.nbytes for each in kept) + size > CHECKPOINT_BYTES:
            kept[:] = kept[::2]
            self._spacing *= 2
        if sum(each.nbytes for each in kept) + size <= CHECKPOINT_BYTES:
            task = self.task
            state = copy.deepcopy(self.state)
            kept.append(
                _Checkpoint(self.counts(), self._events_done, self.world, task.settings, task.seed, state, size)
            )

    def _forget_oldest(self) -> None:
        half = (len(self.events) + 1) // 2
        self._checkpoints = [each for each in self._checkpoints if each.events_done >= half]
        if not self._checkpoints:
            self._save()
        gone = self._checkpoints[0].events_done if self._checkpoints else len(self.events)
        self._checkpoints = [replace(each, events_done=each.events_done - gone) for each in self._checkpoints]
        del self.events[:gone]
        self._events_done -= gone
        self._event_bytes = sum(each.nbytes for each in self.events)

    def begin_seek(self, unit: Unit, count: int, latest_tick: int = NEVER) -> Until:
        """Goes back far enough to reach that moment, and gives the rest of the way for `work_toward`."""
        latest_tick = min(latest_tick, self.furthest["ticks"]) if count > 0 else 0
        reached = bisect.bisect_left([each.counts[unit] for each in self._checkpoints], count + (unit == "ticks"))
        if self._checkpoints:
            nearest = self._checkpoints[max(reached - 1, 0)]
            is_behind = self.count(unit) < count + (unit == "ticks") and self.count("ticks") <= latest_tick
            if not is_behind or nearest.counts["ticks"] > self.count("ticks"):
                self._restore(nearest, self.events)
        until = until_count(unit, count)
        return until._replace(ticks=min(until.ticks, latest_tick))

    def seek(self, unit: Unit, count: int, latest_tick: int = NEVER) -> None:
        self.advance_until(self.begin_seek(unit, count, latest_tick))

    def step_back(self, unit: Unit) -> None:
        """To the start of the unit under way, or of the one just finished."""
        ticks, count = self.count("ticks"), self.count(unit)
        if unit != "ticks":
            self.seek(unit, count, ticks)
        if self.count("ticks") == ticks:
            self.seek(unit, count - 1, ticks)

    def history(self) -> History:
        return History(self.count("ticks"), self.furthest, list(self.events), list(self._checkpoints))

    def return_to(self, history: History) -> None:
        """Takes back every change and step since then. If it is cancelled, it must be called again."""
        if (self.count("ticks"), self.events) == (history.ticks, history.events):
            return
        if earlier := [each for each in history.checkpoints if each.counts["ticks"] <= history.ticks]:
            self._restore(earlier[-1], list(history.events))
            self._checkpoints = list(history.checkpoints)
            self.furthest = dict(history.furthest)
            self._event_bytes = sum(each.nbytes for each in self.events)
            self.advance_until(until_count("ticks", history.ticks))

    def _restore(self, saved: _Checkpoint, events: list[Event]) -> None:
        mdp = self.mdp if saved.world.acts_as(self.world) else compile_world(saved.world)
        task = self._task(mdp, saved.settings, saved.seed)
        self.state = self.algorithm.start(task) if saved.state is None else copy.deepcopy(saved.state)
        self.mdp, self.task = mdp, task
        self.events = events
        self._events_done = saved.events_done
        self._replay_due_events()
