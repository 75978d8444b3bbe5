"""`compare`: a comparison that a script sets up, and its results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.algorithms.core.algorithm import Axis
from engine.algorithms.own.picking import MethodGiven, algorithm_name
from engine.arrays import Floats, Ints
from engine.comparisons.comparison import Comparison, Scale, axes_for, usual_length
from engine.comparisons.contenders import Contender, entrants_of
from engine.comparisons.results import Results
from engine.comparisons.scores import BY_EPISODE, Measure
from engine.comparisons.seeds import run_seeds
from engine.drawing import drawing
from engine.errors import InputError
from engine.files.diagnosis import fail
from engine.files.world_change import saved_change
from engine.language import tr
from engine.world.world import World

type Entry = MethodGiven | tuple[MethodGiven, Mapping[str, Any]]


@dataclass(frozen=True, eq=False)
class Compared:
    labels: list[str]
    x: Ints = field(repr=False)
    scores: Floats = field(repr=False)  # [method, seed, point]
    _results: Results = field(repr=False)

    def csv(self) -> str:
        return "".join(self._results.csv())

    def _picture(self, **look: Any) -> Any:
        return drawing().Picture.of_comparison(self._results, **look)

    def _repr_png_(self) -> bytes:
        return bytes(self._picture())


def compare(
    world: World,
    methods: Sequence[Entry] | Mapping[str, Entry],
    *,
    seeds: int = 20,
    measure: Measure = "value-error",
    steps: int | None = None,
    episodes: int | None = None,
    backups: int | None = None,
    iterations: int | None = None,
    change: tuple[int, World] | None = None,
) -> Compared:
    """Each method is what `run` takes, or a pair of that and its settings. A dictionary's keys label them."""
    methods = [methods] if isinstance(methods, str) else methods
    labelled = methods.items() if isinstance(methods, Mapping) else [("", each) for each in methods]
    contenders = []
    for label, entry in labelled:
        method, settings = entry if isinstance(entry, tuple) else (entry, {})
        contenders.append(Contender(algorithm_name(method), dict(settings), str(label)))
    entrants = entrants_of(world, contenders, None)
    lengths: dict[Axis, int | None] = {
        "steps": steps,
        "episodes": episodes,
        "backups": backups,
        "iterations": iterations,
    }
    given = [(axis, int(length)) for axis, length in lengths.items() if length is not None]
    if len(given) > 1:
        raise InputError(tr("give only one of steps, episodes, backups and iterations"))
    if not (axes := axes_for(entrants)):
        fail("methods", tr("these methods share no x axis; evaluate the policy by iteration, not by solving"))
    axis, length = given[0] if given else (axes[0], usual_length(entrants, axes[0]))
    scale: Scale = "later" if measure in BY_EPISODE else "whole"
    planned = change and saved_change(*change)
    results = run_seeds(
        Comparison(world, tuple(contenders), axis, length, measure, int(seeds), scale=scale, change=planned)
    )
    return Compared([each.label for each in entrants], results.comparison.points(), results.scores, results)
