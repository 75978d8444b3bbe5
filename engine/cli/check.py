"""`check`: compares students' tables with the exact answer."""

import argparse
import math
import sys
from collections.abc import Iterator, Sequence
from glob import glob
from pathlib import Path

from engine.algorithms.own.playback import Playback
from engine.cli.parser import assignment, probability, whole_number
from engine.cli.report import aligned, json_number, print_json
from engine.cli.watching import progress
from engine.cli.world_argument import add_file, add_taken, load
from engine.errors import InputError
from engine.exact.judging import Earnings
from engine.files.atomic import refuse_overwriting
from engine.files.reading import reading
from engine.homework.answer import KINDS
from engine.homework.checker import Checker
from engine.homework.finding import size_limit
from engine.homework.reference import MAX_SWEEPS, Question
from engine.homework.sources import text_of
from engine.homework.verdict import Marked, Verdict, marks_csv, save_marks, tally
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.recordings.checking import check_recording
from engine.recordings.verdict import RecordingVerdict
from engine.world.world import LETTERS

DIFFERENT = 1
_MOST_LISTED, _WIDEST_MAP = 10, 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser)
    parser.epilog = tr("Exit status: 0 if every answer is right, 1 if one is not, 2 if one cannot be read.")
    add = parser.add_argument
    add(
        "answers",
        nargs="*",
        metavar="ANSWER",
        help=tr("a file with a table, or - for standard input; none for a recording"),
    )
    add("--algorithm", metavar="NAME", help=tr("what a recording's updates should be"))
    add(
        "--set",
        type=assignment,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help=tr("a recording's alpha, epsilon or gamma"),
    )
    add("--learned", action="store_true", help=tr("the table is right if its greedy policy is near-optimal"))
    add("--table", choices=KINDS, help=tr("what the answer holds; otherwise its shape decides"))
    add("--painted", action="store_true", help=tr("compare with the painted policy's values, not the optimum"))
    add("--sweeps", type=whole_number(0, MAX_SWEEPS), metavar="K", help=tr("compare with the K-th sweep from zeros"))
    add("--in-place", action="store_true", help=tr("those sweeps are in place"))
    add("--epsilon", type=probability, default=0.0, metavar="E", help=tr("as in solve and evaluate"))
    add("--tolerance", type=_tolerance, metavar="T", help=tr("the largest error to accept, whatever the digits"))
    add_taken(parser)
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help=tr("print one JSON object"))
    formats.add_argument("--csv", action="store_true", help=tr("print a CSV row for each answer, as several do anyway"))
    formats.add_argument("-o", "--output", metavar="OUT.csv", help=tr("write that CSV to a file"))


def _tolerance(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(tr("{given} is not a number of 0 or more", given=repr(text)))


def execute(arguments: argparse.Namespace) -> int:
    asked = ("painted", "sweeps", "in_place", "epsilon", "tolerance", "learned")
    question = Question(arguments.table, taken=tuple(arguments.taken), **{key: vars(arguments)[key] for key in asked})
    names = list(_expanded(arguments.answers))
    if arguments.output:
        for source in (arguments.file, *names):
            refuse_overwriting(arguments.output, source)
    opened, mdp = load(arguments)
    if opened.playback and not names:
        if question != Question() or arguments.csv or arguments.output:
            raise InputError(tr("a recording is checked with --algorithm, --set and --json only"))
        return _check_recording(opened.playback, mdp, arguments)
    if not names or arguments.algorithm or arguments.set:
        raise InputError(tr("give a world and its answers, or one recording with its --algorithm"))
    files: list[Marked] = []
    with progress(tr("Checking"), len(names)) as report:
        with reading(arguments.file):
            checker = Checker(mdp, question, lambda: report(len(files)))
        for name in names:
            files.append(_piped(checker, size_limit(mdp.world)) if name == "-" else checker.check_file(name))
    _print(files, arguments)
    if problems := [file.problem for file in files if file.verdict is None]:
        more = tr(" (and {count} more unreadable)", count=len(problems) - 1) if problems[1:] else ""
        raise InputError(problems[0] + more)
    return 0 if all(file.result == "right" for file in files) else DIFFERENT


def _check_recording(playback: Playback, mdp: CompiledWorld, arguments: argparse.Namespace) -> int:
    with progress(tr("Checking")) as report, reading(arguments.file):
        verdict = check_recording(playback, mdp, arguments.algorithm, dict(arguments.set), report)
    if arguments.json:
        print_json({"answers": [{"file": str(arguments.file).encode(errors="replace").decode(), **_facts(verdict)}]})
    else:
        print(verdict)
    return 0 if verdict.is_right else DIFFERENT


def _facts(verdict: RecordingVerdict) -> dict[str, object]:
    first = None
    if difference := verdict.first_difference:
        first = {key: getattr(difference, key) for key in ("step", "state", "action")}
        first |= {"expected": json_number(difference.expected), "got": json_number(difference.got)}
    return {
        "result": "right" if verdict.is_right else "wrong",
        "message": verdict.headline,
        "algorithm": verdict.algorithm,
        "steps": verdict.steps,
        "first_difference": first,
        "mistakes": verdict.mistakes,
        **_earned(verdict.earnings),
        "notes": [*verdict.reasons, *verdict.notes],
    }


def _earned(earnings: Earnings | None) -> dict[str, object]:
    return {
        "greedy_value": earnings and json_number(earnings.value),
        "optimal_value": earnings and json_number(earnings.optimum),
    }


def _expanded(names: Sequence[str]) -> Iterator[str]:
    """Windows leaves `*.csv` to the program."""
    for name in names:
        yield from [name] if Path(name).exists() else sorted(glob(name)) or [name]  # noqa: PTH207


def _piped(checker: Checker, limit: int) -> Marked:
    try:
        with reading(tr("standard input")):
            return Marked("-", checker.check(text_of(sys.stdin.buffer.read(4 * limit + 4), limit)))
    except InputError as error:
        return Marked("-", None, str(error))


def _print(files: list[Marked], arguments: argparse.Namespace) -> None:
    if arguments.output:
        save_marks(files, arguments.output)
        print(tally(files), tr("Wrote {path}.", path=arguments.output))
    elif arguments.json:
        print_json({"answers": [_as_data(file) for file in files]})
    elif arguments.csv or len(files) > 1:
        print(marks_csv(files), end="")
    elif verdict := files[0].verdict:
        print("\n".join(filter(None, _lines(verdict))))


def _lines(verdict: Verdict) -> Iterator[str]:
    yield verdict.headline
    yield from verdict.mistakes
    space = verdict.reference.mdp.space
    yield verdict.error_sentence(space.name(verdict.worst))
    yield from verdict.notes
    if not (differences := verdict.differences(_MOST_LISTED)):
        return
    yield "\n" + tr("Wrong cells, as [row, column] from 0:")
    for state, _, action, given, expected in differences:
        where = f"{space.name(state)} {action or ''}".strip()
        yield "  " + tr("{where}: {given}, expected {expected}", where=where, given=given, expected=expected)
    if others := verdict.wrong_count - len(differences):
        yield "  " + tr("and {count:,} more", count=others)
    if max(verdict.world.shape) <= _WIDEST_MAP:
        rows = zip(verdict.world.cells.tolist(), verdict.wrong.tolist(), strict=True)
        marked = [["!" if wrong else LETTERS[cell] for cell, wrong in zip(*row, strict=True)] for row in rows]
        yield f"\n{tr('On the map, marked with !:')}\n{aligned(marked)}"


def _as_data(file: Marked) -> dict[str, object]:
    data: dict[str, object] = {"file": file.name.encode(errors="replace").decode(), "result": file.result}
    if (verdict := file.verdict) is None:
        return {**data, "message": file.problem.encode(errors="replace").decode()}
    return {
        **data,
        "message": verdict.headline,
        "table": verdict.kind,
        "line": verdict.line,
        "wrong_cells": sorted(difference.position for difference in verdict.differences()),
        "largest_error": json_number(verdict.largest_error),
        "allowed": verdict.marks.allowed,
        "greedy_policy": verdict.greedy,
        **_earned(verdict.earnings),
        "mistakes": verdict.mistakes,
        "notes": verdict.notes,
    }
