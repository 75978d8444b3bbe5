"""A Comparison: a world, who runs in it, for how long, on which seeds, and what is measured."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from msgspec import structs

from engine.algorithms.catalogue import find
from engine.algorithms.core.algorithm import Axis
from engine.algorithms.core.settings import Settings
from engine.arrays import Ints
from engine.comparisons.contenders import MAX_CONTENDERS, Contender, Entrant, Sweep, entrants_of, unlabelled_differences
from engine.comparisons.scores import BY_EPISODE, MEASURES, Measure, episode_points
from engine.files.diagnosis import fail
from engine.files.opened import SavedChange
from engine.files.world_change import later_world
from engine.language import later, tr
from engine.runs.run import Change, check_later_world
from engine.world.world import World

# The y axis fits everything, or leaves the first few points off, or is logarithmic.
Scale = Literal["whole", "later", "log"]

MAX_LENGTH = 1_000_000_000
MAX_SEEDS = 1000
MAX_SEED = 2**31 - 1
MAX_RUNS = 10_000
# A run is stopped at each point to be measured, so there are few.
MOST_POINTS = 100


@dataclass(frozen=True)
class Comparison:
    """It cannot be made invalid: the constructor raises InputError."""

    world: World
    contenders: tuple[Contender, ...]
    axis: Axis
    length: int  # along the axis
    measure: Measure
    seeds: int = 1  # how many
    first_seed: int = 0
    sweep: Sweep | None = None
    scale: Scale = "whole"
    grids: tuple[int, ...] = ()  # the entrants chosen to be shown side by side
    name: str = ""
    notes: str = ""
    change: SavedChange | None = None
    entrants: tuple[Entrant, ...] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "entrants", self._entrants())
        for key, low, high in (("length", 1, MAX_LENGTH), ("seeds", 1, MAX_SEEDS), ("first_seed", 0, MAX_SEED)):
            if not low <= (value := getattr(self, key)) <= high:
                fail(key, tr("{value} is not from {low} to {high:,}", value=value, low=low, high=high))
        if (runs := self.seeds * len(self.entrants)) > MAX_RUNS:
            fail("seeds", tr("that makes {runs:,} runs, and the limit is {limit:,}", runs=runs, limit=MAX_RUNS))
        for each in self.entrants:
            name = tr(each.algorithm.title)
            if self.axis not in (axes := each.algorithm.axes(each.settings)):
                fail("axis", tr("{name} can be counted only in {axes}", name=name, axes=", ".join(axes)))
        if self.measure not in (offered := measures_for(self.entrants)):
            fail("measure", tr("these methods can be compared only by {measures}", measures=", ".join(offered)))
        if self.grids and not 2 <= len(set(self.grids) & set(range(len(self.entrants)))) == len(self.grids) <= 4:
            fail("grids", tr("list two to four different runs, from 0 to {last}", last=len(self.entrants) - 1))

    def _entrants(self) -> tuple[Entrant, ...]:
        entrants = entrants_of(self.world, self.contenders, self.sweep)
        if not self.change:
            return entrants
        world = later_world(self.change)
        check_later_world(world, self.world)
        later_ones = entrants_of(world, self.contenders, self.sweep)
        return tuple(
            replace(each, change=Change(self.change.step, other.world))
            for each, other in zip(entrants, later_ones, strict=True)
        )

    @property
    def seed_list(self) -> range:
        return range(self.first_seed, self.first_seed + self.seeds)

    @property
    def measure_label(self) -> str:
        return tr(measures_for(self.entrants)[self.measure])

    @property
    def shown(self) -> tuple[int, ...]:
        """The entrants on the grids. Unless they are chosen, the contenders take turns."""
        owners = [each.contender for each in self.entrants]
        in_turn = sorted(range(len(owners)), key=lambda index: index - owners.index(owners[index]))
        return self.grids or tuple(sorted(in_turn[:MAX_CONTENDERS]))

    @property
    def other_differences(self) -> str:
        """The settings that differ and that the labels do not give."""
        change = tr("The world changes after {step:,} steps.", step=self.change.step) if self.change else ""
        return f"{unlabelled_differences(self.entrants, self.sweep)} {change}".strip()

    def spelled_out(self) -> list[Contender]:
        """The contenders with every setting, which gives the same runs whatever the defaults are."""
        settings = {each.contender: dict(each.settings) for each in reversed(self.entrants)}
        return [structs.replace(each, settings=settings[index]) for index, each in enumerate(self.contenders)]

    def points(self) -> Ints:
        """Where along the axis every run is measured."""
        if self.measure in BY_EPISODE and self.axis == "episodes":
            return episode_points(self.length)
        spacing = round_spacing(self.length / MOST_POINTS)
        return np.append(np.arange(spacing if self.measure in BY_EPISODE else 0, self.length, spacing), self.length)


def round_spacing(least: float) -> int:
    """The first of 1, 2, 5, 10, 20, ... that is not less."""
    return next(spacing for power in range(10) for digit in (1, 2, 5) if (spacing := int(digit * 10**power)) >= least)


def axes_for(entrants: Sequence[Entrant]) -> list[Axis]:
    offered = [each.algorithm.axes(each.settings) for each in entrants]
    return [axis for axis in offered[0] if all(axis in others for others in offered)]


def measures_for(entrants: Sequence[Entrant]) -> dict[Measure, str]:
    """Those that mean the same for all, with their labels."""
    offered = {
        measure: label
        for measure, label in MEASURES.items()
        if measure not in (*BY_EPISODE, "cumulative") or all(measure in each.algorithm.curves for each in entrants)
    }
    if not entrants[0].world.is_start.any():
        offered["estimate"] = later("Estimated value, averaged over the states")
    offered["error"], *others = {each.algorithm.error_label for each in entrants}
    if others or offered["error"] == offered["value-error"]:
        del offered["error"]
    return offered


def usual_length(entrants: Sequence[Entrant], axis: Axis) -> int:
    states = max(1, int(entrants[0].world.can_act.sum())) * entrants[0].world.items.holdings
    in_sweeps = all(each.algorithm.axis == "sweeps" for each in entrants)
    lengths = {"episodes": 500, "iterations": 50, "backups": 200 * states if in_sweeps else 100_000, "steps": 100_000}
    return lengths[axis]


def with_contenders(old: Comparison, contenders: Sequence[Contender], sweep: Sweep | None) -> Comparison:
    """Keeps the axis and the measure where they still apply, and otherwise takes the usual ones."""
    entrants = entrants_of(old.world, contenders, sweep)
    if not (axes := axes_for(entrants)):
        fail("contenders", tr("these methods share no x axis; evaluate the policy by iteration, not by solving"))
    axis = old.axis if old.axis in axes else axes[0]
    return replace(
        old,
        contenders=tuple(contenders),
        sweep=sweep,
        axis=axis,
        length=old.length if axis == old.axis else usual_length(entrants, axis),
        measure=old.measure if old.measure in measures_for(entrants) else "value-error",
        seeds=min(old.seeds, MAX_RUNS // len(entrants)),
        grids=old.grids if len(entrants) == len(old.entrants) else (),
    )


def starting_from(
    world: World, algorithm: str, settings: Settings, seed: int = 0, change: SavedChange | None = None
) -> Comparison:
    """A first comparison for someone who has one run: that run against the method usually held against it."""
    own = find(algorithm)
    rival, its_settings = own.rival(settings)
    contenders = Contender(algorithm, dict(settings)), Contender(rival, dict(its_settings))
    entrants = entrants_of(world, contenders, None)
    axis = axes_for(entrants)[0]
    return Comparison(
        world=world,
        contenders=contenders,
        axis=axis,
        length=usual_length(entrants, axis),
        measure="value-error",
        seeds=own.usual_seeds,
        first_seed=min(seed, MAX_SEED),
        change=change,
    )
