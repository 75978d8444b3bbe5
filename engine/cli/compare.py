"""`compare`: a saved or ready-made comparison, over all its seeds, as a table and as CSV."""

import argparse
import math
import os
import sys
from dataclasses import replace
from pathlib import Path

from engine.algorithms.own.picking import pick_rule
from engine.cli.parser import assignment, whole_number
from engine.cli.run_arguments import add_change, chosen_change
from engine.cli.watching import progress
from engine.comparisons.axes import AXES
from engine.comparisons.comparison import MAX_LENGTH, MAX_SEED, MAX_SEEDS, Comparison, with_contenders
from engine.comparisons.contenders import Contender, Sweep, listed_values
from engine.comparisons.file import READY_MADE, open_comparison, ready_made
from engine.comparisons.results import Results, Summary
from engine.comparisons.scores import MEASURES
from engine.comparisons.seeds import run_seeds
from engine.files.atomic import refuse_overwriting
from engine.files.reading import reading
from engine.language import tr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = tr("Ready-made comparisons: {names}.", names=", ".join(READY_MADE))
    parser.add_argument("file", metavar="FILE", help=tr("a saved comparison, or a ready-made one's name"))
    parser.add_argument("-o", "--output", metavar="OUT.csv", help=tr("write the curves as CSV; - for standard output"))
    parser.add_argument("--each-seed", action="store_true", help=tr("a column for each seed, in place of the mean"))
    parser.add_argument("--seeds", type=whole_number(1, MAX_SEEDS), metavar="N", help=tr("how many seeds"))
    parser.add_argument("--first-seed", type=whole_number(0, MAX_SEED), metavar="N", help=tr("the first of them"))
    parser.add_argument("--measure", choices=list(MEASURES), help=tr("what to measure"))
    parser.add_argument("--sweep", type=assignment, metavar="KEY=A,B,...", help=tr("sweep a setting over these values"))
    parser.add_argument(
        "--rule", action="append", default=[], metavar="RULE.py", help=tr("let your own update rule take part")
    )
    add_change(parser)
    limits = parser.add_mutually_exclusive_group()
    for axis, label in AXES.items():
        meaning = tr("run for this many {unit}", unit=tr(label))
        limits.add_argument(f"--{axis}", type=whole_number(1, MAX_LENGTH), metavar="N", help=meaning)


def execute(arguments: argparse.Namespace) -> int:
    comparison = _asked_for(arguments)
    output = arguments.output
    if output:
        refuse_overwriting(output, arguments.file)
    with progress(tr("Comparing"), 1) as show, reading(arguments.file):
        results = run_seeds(comparison, lambda share, _: show(share))
    if output == "-":
        sys.stdout.writelines(results.csv(arguments.each_seed))
        return 0
    _print_summary(results)
    if output:
        results.save_csv(output, arguments.each_seed)
        print(tr("Wrote {path}.", path=output))
    return 0


def _asked_for(arguments: argparse.Namespace) -> Comparison:
    name = arguments.file
    rules = [pick_rule(file).name for file in arguments.rule]
    is_path = os.path.lexists(name) or Path(name).suffix or Path(name).name != name
    comparison = open_comparison(name) if is_path else ready_made(name)
    if added := [Contender(rule) for rule in rules if all(each.algorithm != rule for each in comparison.contenders)]:
        comparison = with_contenders(comparison, [*comparison.contenders, *added], comparison.sweep)
    changes = {key: value for key in ("seeds", "first_seed", "measure") if (value := vars(arguments)[key]) is not None}
    for axis in AXES:
        if length := vars(arguments)[axis]:
            changes |= {"axis": axis, "length": length}
    if arguments.sweep:
        changes |= {"sweep": Sweep(arguments.sweep[0], listed_values(arguments.sweep[1])), "grids": ()}
    return replace(comparison, **changes, change=chosen_change(arguments, comparison.change))


def _print_summary(results: Results) -> None:
    comparison = results.comparison
    if comparison.name:
        print(_printable(comparison.name))
    measure = comparison.measure_label
    unit = tr(AXES[comparison.axis])
    print(tr("{measure}, over {length:,} {unit}.", measure=measure, length=comparison.length, unit=unit))
    print(results.description("confidence"))
    overall = results.overall("confidence")
    at_end = results.at_end("confidence")
    for index, entrant in enumerate(comparison.entrants):
        scores = {"overall": _with_reach(overall, index), "end": _with_reach(at_end, index)}
        print(" ", tr("{run}: {overall} on average, {end} at the end", run=_printable(entrant.label), **scores))
    if differences := comparison.other_differences:
        print(_printable(differences))


def _with_reach(summary: Summary, index: int) -> str:
    mean, high = float(summary.mean[index]), float(summary.high[index])
    if math.isnan(mean):
        return tr("undefined")
    return f"{mean:.4g}" if math.isnan(high) else f"{mean:.4g} ± {high - mean:.2g}"


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
