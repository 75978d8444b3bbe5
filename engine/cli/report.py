"""Printing the result of `solve`, `evaluate` or `run`: as text, JSON, CSV or LaTeX."""

import argparse
import math
import sys
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import msgspec
import numpy as np

from engine.arrays import Array, Floats
from engine.cli.parser import whole_number
from engine.files.tables import Kind, table_csv, table_latex
from engine.language import later, tr
from engine.runs.outcome import Result
from engine.world.rules import ARROW
from engine.world.world import LETTERS, World

DIGITS = 3
_STATUS = {"converged": later("Converged."), "limit": "", "unbounded": later("Some values do not settle.")}


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help=tr("print one JSON object"))
    formats.add_argument("--csv", action="store_true", help=tr("print one table as CSV"))
    formats.add_argument("--latex", action="store_true", help=tr("print one table as LaTeX"))
    parser.add_argument("--table", choices=("v", "q", "policy"), help=tr("the table to print"))
    add_digits(parser)


def add_digits(parser: argparse.ArgumentParser, default: int | None = None) -> None:
    parser.add_argument(
        "--digits", type=whole_number(0, 15), default=default, metavar="N", help=tr("decimal places to print")
    )


def print_result(
    arguments: argparse.Namespace, result: Result, title: str, facts: Mapping[str, object], notes: Sequence[str] = ()
) -> None:
    """`facts` are further keys of the JSON object, and `notes` further lines of the text."""
    world = result.mdp.world
    digits = DIGITS if arguments.digits is None else arguments.digits
    if arguments.json:
        print_json({**_as_data(result), **facts})
    elif arguments.csv or arguments.latex:
        kind: Kind = arguments.table or "v"
        table = {"v": result.values, "q": result.q, "policy": result.best}[kind]
        if arguments.csv:
            print(table_csv(world, table, kind, arguments.digits), end="")
        else:
            print(table_latex(world, table, kind, digits, title), end="")
        if result.is_doubtful:  # PowerShell and notebooks show standard error in red.
            print(result.message, file=sys.stderr)
    else:
        print("\n\n".join([*_text_tables(result, title, arguments.table, digits), _summary(result, digits, notes)]))


def print_json(data: object) -> None:
    print(msgspec.json.encode(data).decode())


def json_number(value: float) -> float | str:
    return float(value) + 0.0 if math.isfinite(value) else "undefined" if math.isnan(value) else str(float(value))


def number_text(value: float, digits: int) -> str:
    return tr("undefined") if math.isnan(value) else f"{value:z.{digits}f}"


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths, strict=False)) for row in rows)


def _as_data(result: Result) -> dict[str, object]:
    world = result.mdp.world
    names = [*world.rules.actions, None]  # The policy's -1 picks the last.
    by_cell = {
        "values": _json_numbers(result.values),
        "q": _json_numbers(result.q),
        "best": _best_names(result, world.rules.actions),
        "policy": [names[action] for action in result.policy.tolist()],
    }
    return {
        "status": result.status,
        "message": result.message,
        "gamma": world.gamma,
        "actions": world.rules.actions,
        "start_value": json_number(result.mdp.start_value(result.values)),
        **{key: _grid(world, entries, world.is_state, [None] * len(LETTERS)) for key, entries in by_cell.items()},
    }


def _json_numbers(table: Floats) -> list[Any]:
    numbers = (table + 0.0).astype(object)
    unsettled = ~np.isfinite(table)
    numbers[unsettled] = [json_number(value) for value in table[unsettled].tolist()]
    return list(numbers.tolist())


def _best_names(result: Result, names: Sequence[str]) -> list[tuple[str, ...]]:
    """Each set of actions is named once, however many cells have it."""
    bits = 1 << np.arange(len(names))
    sets = [tuple(compress(names, code & bits)) for code in range(1 << len(names))]
    return [sets[code] for code in (result.best @ bits).tolist()]


def _grid(world: World, by_cell: list[Any], given: Array, otherwise: Sequence[object]) -> list[list[Any]]:
    """`otherwise` holds a stand-in for each kind of cell."""
    entries = np.fromiter(by_cell, object, world.cells.size).reshape(world.shape)
    return list(np.where(given, entries, np.array(otherwise, object)[world.cells]).tolist())


def _text_tables(result: Result, title: str, only: Kind | None, digits: int) -> list[str]:
    world = result.mdp.world
    tables = []
    if only in (None, "v"):
        numbers = [number_text(value, digits) for value in result.values.tolist()]
        tables.append(f"{title}\n{aligned(_grid(world, numbers, world.is_state, list(LETTERS)))}")
    if only == "q":
        rows = [["", "", *world.rules.actions]]
        for number, cell in enumerate(np.flatnonzero(world.is_state).tolist(), 1):
            q = (number_text(value, digits) for value in result.q[cell].tolist())
            rows.append([f"s{number}", str(list(world.position(cell))), *q])
        tables.append(f"{title}\n{aligned(rows)}")
    if only in (None, "policy"):
        arrows = list(map("".join, _best_names(result, [ARROW[action] for action in world.rules.actions])))
        tables.append(f"{tr('Greedy actions')}\n{aligned(_grid(world, arrows, world.can_act, list(LETTERS)))}")
    return tables


def _summary(result: Result, digits: int, notes: Sequence[str]) -> str:
    start = number_text(result.mdp.start_value(result.values), digits)
    return "\n".join(
        [
            tr("γ = {gamma:.12g}. The start's value is {value}.", gamma=result.mdp.world.gamma, value=start),
            *notes,
            f"{tr(_STATUS[result.status])} {result.message}".strip(),
        ]
    )
