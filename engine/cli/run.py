"""`run`: one algorithm, for exactly the count that is asked."""

import argparse
import sys
from pathlib import Path
from typing import Any

from engine.algorithms.base import Algorithm, Unit
from engine.algorithms.catalogue import find
from engine.algorithms.records import NEVER, Until
from engine.algorithms.settings import Settings, resolve, with_defaults
from engine.cli.algorithms import settings_text
from engine.cli.parser import assignment, whole_number
from engine.cli.report import add_output_arguments, print_result
from engine.cli.watching import progress, timed
from engine.cli.world_argument import add_file, load
from engine.errors import InputError
from engine.files.atomic import refuse_overwriting
from engine.files.experience_csv import export_transitions
from engine.files.opened import SavedRun
from engine.files.reading import reading
from engine.language import later, tr
from engine.mdp.model import MDP
from engine.runs.history import RecordedRun
from engine.runs.outcome import Result
from engine.runs.run import Run
from engine.runs.transitions import check_makes_moves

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
    parser.add_argument("--transitions", type=Path, metavar="OUT.csv", help=tr("write a learner's moves and updates"))
    add_output_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    opened, mdp = load(arguments.file)
    algorithm, settings, seed = _chosen(arguments, opened.run)
    asked = next((unit for unit in _COUNTS if getattr(arguments, unit) is not None), None)
    if arguments.transitions:
        check_makes_moves(algorithm)
        refuse_overwriting(arguments.transitions, arguments.file)

    def start(mdp: MDP) -> Run:
        with reading(arguments.file):
            return (RecordedRun if arguments.transitions else Run)(mdp, algorithm.name, settings, seed)

    def rehearse(mdp: MDP) -> None:
        run = start(mdp)
        run.advance("ticks")
        Result.of_run(run)

    def work(mdp: MDP) -> tuple[Run, Result]:
        run = start(mdp)
        until = run.after(asked, getattr(arguments, asked)) if asked else run.usual_end()
        _advance(run, until, asked or algorithm.axis)
        return run, Result.of_run(run, stopped_by_count=asked is not None)

    (run, result), seconds = timed(work, mdp, rehearse)
    if isinstance(run, RecordedRun):
        _write_transitions(run, arguments)
    counts: dict[str, int] = {unit: run.count(unit) for unit in _COUNTS if unit in algorithm.step_sizes}
    facts = {"algorithm": algorithm.name, "settings": settings, "seed": seed, **counts, "seconds": seconds}
    notes = [tr("Settings: {settings}; seed {seed}.", settings=settings_text(settings), seed=seed), _counted(run)]
    print_result(arguments, result, f"{tr(algorithm.title)}: {algorithm.caption(run.task, run.state)}", facts, notes)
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
    settings = resolve(with_defaults(algorithm.settings, base), dict(arguments.set))
    return algorithm, settings, saved.seed if arguments.seed is None else arguments.seed


def _advance(run: Run, until: Until, unit: Unit) -> None:
    total = getattr(until, unit)
    with progress(tr(run.algorithm.title), None if total == NEVER else total) as report:
        while not run.work_toward(until):
            report(run.count(unit))


def _write_transitions(run: RecordedRun, arguments: argparse.Namespace) -> None:
    with progress(tr("Exporting"), 1) as checkpoint:
        written = export_transitions(run, arguments.transitions, checkpoint=checkpoint)
    if written < run.count("steps"):
        notice = tr("{path} holds only the first {count:,} moves.", path=arguments.transitions, count=written)
        print(notice, file=sys.stderr)


def _counted(run: Run) -> str:
    if run.algorithm.axis == "sweeps":
        return tr("Sweeps: {sweeps:,}.", sweeps=run.count("sweeps"))
    return tr("Steps: {steps:,}. Episodes: {episodes:,}.", steps=run.count("steps"), episodes=run.count("episodes"))
