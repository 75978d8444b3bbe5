"""`run`: one algorithm, for exactly the count that is asked."""

import argparse
from typing import Any

from engine.algorithms.base import Algorithm, Unit
from engine.algorithms.catalogue import find
from engine.algorithms.records import NEVER, Until
from engine.algorithms.settings import Settings, resolve
from engine.cli.algorithms import settings_text
from engine.cli.parser import assignment, whole_number
from engine.cli.report import add_output_arguments, print_result
from engine.cli.watching import progress, stopwatch
from engine.cli.world_argument import add_file, load
from engine.errors import InputError
from engine.files.opened import SavedRun
from engine.files.reading import reading
from engine.language import later, tr
from engine.runs.outcome import Result
from engine.runs.run import Run

_COUNTS: dict[Unit, str] = {
    "sweeps": later("stop after this many sweeps of a planner"),
    "steps": later("stop after this many moves of a learner"),
    "episodes": later("stop after this many episodes"),
}
_MOST = 10**15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser)
    parser.add_argument("--algorithm", metavar="NAME", help=tr("may be left out if the file has a saved run"))
    limits = parser.add_mutually_exclusive_group()
    for unit, meaning in _COUNTS.items():
        limits.add_argument(f"--{unit}", type=whole_number(0, _MOST), metavar="N", help=tr(meaning))
    parser.add_argument("--seed", type=whole_number(0, 2**64 - 1), metavar="N", help=tr("fixes the random numbers"))
    parser.add_argument(
        "--set", type=assignment, action="append", default=[], metavar="KEY=VALUE", help=tr("change one setting")
    )
    parser.add_argument("--textbook", action="store_true", help=tr("start from the textbook's settings"))
    add_output_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    opened, mdp = load(arguments.file)
    algorithm, settings, seed = _chosen(arguments, opened.run)
    with reading(arguments.file), stopwatch() as starting:
        run = Run(mdp, algorithm.name, settings, seed)
    asked = next((unit for unit in _COUNTS if getattr(arguments, unit) is not None), None)
    until = run.after(asked, getattr(arguments, asked)) if asked else run.usual_end()
    with stopwatch() as running:
        _work(run, until, asked or algorithm.axis)
        result = Result.of_run(run, stopped_by_count=asked is not None)

    counts = {unit: run.count(unit) for unit in _COUNTS if unit in algorithm.step_sizes}
    facts = {"algorithm": algorithm.name, "settings": settings, "seed": seed, **counts}
    title = f"{tr(algorithm.title)}: {algorithm.caption(run.task, run.state)}"
    notes = [tr("Settings: {settings}; seed {seed}.", settings=settings_text(settings), seed=seed), _counted(run)]
    print_result(arguments, result, title, {**facts, "seconds": starting.seconds + running.seconds}, notes)
    return 0


def _chosen(arguments: argparse.Namespace, saved: SavedRun | None) -> tuple[Algorithm[Any], Settings, int]:
    """What the arguments leave open comes from the file's saved run, if that is of the same algorithm."""
    if arguments.algorithm is not None:
        algorithm = find(arguments.algorithm)
    elif saved:
        with reading(arguments.file):
            algorithm = find(saved.algorithm)
    else:
        raise InputError(tr("--algorithm: name one, as the file has no saved run; the algorithms command lists them"))
    saved = saved if saved and saved.algorithm == algorithm.name else SavedRun()
    with reading(arguments.file):
        base = resolve(algorithm.settings, algorithm.textbook if arguments.textbook else saved.settings)
    settings = resolve([each.with_default(base[each.name]) for each in algorithm.settings], dict(arguments.set))
    return algorithm, settings, saved.seed if arguments.seed is None else arguments.seed


def _work(run: Run, until: Until, unit: Unit) -> None:
    total = getattr(until, unit)
    with progress(tr(run.algorithm.title), None if total == NEVER else total) as report:
        while not run.work_toward(until):
            report(run.count(unit))


def _counted(run: Run) -> str:
    if run.algorithm.axis == "sweeps":
        return tr("Sweeps: {sweeps:,}.", sweeps=run.count("sweeps"))
    return tr("Steps: {steps:,}. Episodes: {episodes:,}.", steps=run.count("steps"), episodes=run.count("episodes"))
