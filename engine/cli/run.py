"""`run`: one algorithm, for exactly the count that is asked."""

import argparse
import sys
from pathlib import Path

from engine.cli.algorithms import settings_text
from engine.cli.report import add_output_arguments, print_result
from engine.cli.run_arguments import (
    COUNTS,
    add_run_arguments,
    advance_as_asked,
    asked_unit,
    chosen_run,
    chosen_table,
    planned_change,
)
from engine.cli.watching import progress, timed
from engine.cli.world_argument import add_file, load
from engine.files.atomic import refuse_overwriting
from engine.files.experience_csv import export_transitions
from engine.files.reading import reading
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.runs.history import RecordedRun
from engine.runs.outcome import Result
from engine.runs.run import Run
from engine.runs.transitions import check_makes_moves


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser)
    add_run_arguments(parser)
    parser.add_argument("--transitions", type=Path, metavar="OUT.csv", help=tr("write a learner's moves and updates"))
    add_output_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    opened, mdp = load(arguments)
    algorithm, settings, seed = chosen_run(arguments, opened.run)
    if arguments.transitions:
        check_makes_moves(algorithm)
        refuse_overwriting(arguments.transitions, arguments.file)

    table = chosen_table(arguments, opened.run, mdp)

    change = planned_change(arguments, opened.run)

    def start(compiled: CompiledWorld) -> Run:
        kind = RecordedRun if arguments.transitions else Run
        with reading(arguments.file):
            if compiled is not mdp:  # The rehearsal's.
                return kind(compiled, algorithm.name, settings, seed)
            return kind(mdp, algorithm.name, settings, seed, table=table, change=change)

    def rehearse(mdp: CompiledWorld) -> None:
        run = start(mdp)
        run.advance("ticks")
        Result.of_run(run)

    def work(mdp: CompiledWorld) -> tuple[Run, Result]:
        run = start(mdp)
        advance_as_asked(run, arguments)
        return run, Result.of_run(run, stopped_by_count=asked_unit(arguments) is not None)

    (run, result), seconds = timed(work, mdp, (lambda _: None) if opened.playback else rehearse)
    if isinstance(run, RecordedRun):
        _write_transitions(run, arguments)
    counts: dict[str, int] = {unit: run.count(unit) for unit in COUNTS if unit in algorithm.step_sizes}
    counts |= algorithm.more_counts(run.state)
    facts = {"algorithm": algorithm.name, "settings": settings, "seed": seed, **counts, "seconds": seconds}
    notes = [tr("Settings: {settings}; seed {seed}.", settings=settings_text(settings), seed=seed), _counted(run)]
    print_result(arguments, result, f"{tr(algorithm.title)}: {algorithm.caption(run.task, run.state)}", facts, notes)
    return 0


def _write_transitions(run: RecordedRun, arguments: argparse.Namespace) -> None:
    with progress(tr("Exporting"), 1) as checkpoint:
        written = export_transitions(run, arguments.transitions, checkpoint=checkpoint)
    if written < run.count("steps"):
        notice = tr("{path} holds only the first {count:,} moves.", path=arguments.transitions, count=written)
        print(notice, file=sys.stderr)


def _counted(run: Run) -> str:
    if more := run.algorithm.more_counts(run.state):
        return tr("Sweeps: {sweeps:,}. Iterations: {iterations:,}.", sweeps=run.count("sweeps"), **more)
    if run.algorithm.axis == "sweeps":
        return tr("Sweeps: {sweeps:,}.", sweeps=run.count("sweeps"))
    return tr("Steps: {steps:,}. Episodes: {episodes:,}.", steps=run.count("steps"), episodes=run.count("episodes"))
