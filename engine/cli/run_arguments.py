"""The arguments that choose a run and its length, for `run` and `render`."""

import argparse
from pathlib import Path
from typing import Any

from engine.algorithms.catalogue import find
from engine.algorithms.core.algorithm import Algorithm
from engine.algorithms.core.records import NEVER, Unit
from engine.algorithms.core.settings import Settings, resolve, with_defaults
from engine.algorithms.own.picking import is_rule_file, pick_rule
from engine.cli.parser import assignment, whole_number
from engine.cli.watching import progress
from engine.cli.world_argument import holding
from engine.errors import InputError
from engine.files.examples import named_world
from engine.files.opened import SavedChange, SavedRun
from engine.files.reading import reading
from engine.files.world_change import change_of, saved_change
from engine.language import later, tr
from engine.mdp.compiled import CompiledWorld
from engine.runs.run import Change, Run, StartingTable
from resources import RESOURCES
lazy from engine.homework.starting_table import read_starting_table

COUNTS: dict[Unit, str] = {
    "sweeps": later("stop after this many sweeps of a planner"),
    "steps": later("stop after this many moves of a learner"),
    "episodes": later("stop after this many episodes"),
}
_MOST = 10**15


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--algorithm", metavar="NAME", help=tr("or your own RULE.py; may be left out if the file has a saved run")
    )
    limits = parser.add_mutually_exclusive_group()
    for unit, meaning in COUNTS.items():
        limits.add_argument(f"--{unit}", type=whole_number(0, _MOST), metavar="N", help=tr(meaning))
    parser.add_argument("--seed", type=whole_number(0, 2**64 - 1), metavar="N", help=tr("fixes the random numbers"))
    parser.add_argument(
        "--set", type=assignment, action="append", default=[], metavar="KEY=VALUE", help=tr("change one setting")
    )
    parser.add_argument("--textbook", action="store_true", help=tr("start from the textbook's settings"))
    parser.add_argument(
        "--from", dest="start", type=Path, metavar="TABLE", help=tr("start from a saved table of V or Q")
    )
    add_change(parser)


def add_change(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--change", nargs=2, metavar=("STEP", "FILE"), help=tr("after so many moves, the world becomes this one")
    )


def chosen_change(arguments: argparse.Namespace, saved: SavedChange | None) -> SavedChange | None:
    if not arguments.change:
        return saved
    step, file = arguments.change
    try:
        return saved_change(whole_number(1, _MOST)(step), named_world(file))
    except argparse.ArgumentTypeError as error:
        raise InputError(f"--change: {error}") from None


def saved_run(arguments: argparse.Namespace, saved: SavedRun | None) -> SavedRun | None:
    """An example's run is its figure's. Whoever names an algorithm there gets that algorithm's defaults."""
    is_example = arguments.file.parent == RESOURCES / "examples"
    return None if is_example and arguments.algorithm else saved


def chosen_run(arguments: argparse.Namespace, saved: SavedRun | None) -> tuple[Algorithm[Any], Settings, int]:
    """What the arguments leave open comes from the file's saved run, if that is of the same algorithm."""
    saved = saved_run(arguments, saved)
    if arguments.algorithm is not None:
        algorithm = (pick_rule if is_rule_file(arguments.algorithm) else find)(arguments.algorithm)
    elif saved:
        with reading(arguments.file):
            algorithm = find(saved.algorithm)
    else:
        raise InputError(tr("--algorithm: name one, as the file has no saved run; the algorithms command lists them"))
    saved = saved if saved and saved.algorithm == algorithm.name else SavedRun()
    with reading(arguments.file):
        base = resolve(algorithm.settings, algorithm.textbook if arguments.textbook else saved.settings)
    settings = resolve(with_defaults(*algorithm.settings, **base), dict(arguments.set))
    return algorithm, settings, saved.seed if arguments.seed is None else arguments.seed


def chosen_table(arguments: argparse.Namespace, saved: SavedRun | None, mdp: CompiledWorld) -> StartingTable | None:
    if arguments.start:
        return read_starting_table(arguments.start, mdp, holding(arguments, mdp.world))
    is_saved_run = saved and (arguments.algorithm is None or arguments.algorithm == saved.algorithm)
    return saved.table if saved and is_saved_run else None


def planned_change(arguments: argparse.Namespace, saved: SavedRun | None) -> Change | None:
    saved = saved_run(arguments, saved)
    with reading(arguments.file):
        return change_of(chosen_change(arguments, saved.change if saved else None))


def asked_unit(arguments: argparse.Namespace) -> Unit | None:
    return next((unit for unit in COUNTS if getattr(arguments, unit) is not None), None)


def advance_as_asked(run: Run, arguments: argparse.Namespace) -> None:
    asked = asked_unit(arguments)
    until = run.after(asked, getattr(arguments, asked)) if asked else run.usual_end()
    unit = asked or run.algorithm.axis
    total = getattr(until, unit)
    with progress(tr(run.algorithm.title), None if total == NEVER else total) as report:
        while not run.work_toward(until):
            report(run.count(unit))
