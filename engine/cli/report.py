"""Printing the result of `solve`, `evaluate` or `run`: as text, JSON, CSV or LaTeX."""

import argparse
import math
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import msgspec
import numpy as np

from engine.arrays import Array, Floats, Mask
from engine.cli.parser import whole_number
from engine.cli.world_argument import add_taken, holding
from engine.files.tables import Kind, grid_of_texts, q_rows, spelled_sets, table_csv, table_latex
from engine.language import later, tr
from engine.mdp.compiled import CompiledWorld
from engine.runs.outcome import Result
from engine.world.rules import symbols
from engine.world.world import World

DIGITS = 3
_STATUS = {"converged": later("Converged."), "limit": "", "unbounded": later("Some values do not settle.")}


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help=tr("print one JSON object"))
    formats.add_argument("--csv", action="store_true", help=tr("print one table as CSV"))
    formats.add_argument("--latex", action="store_true", help=tr("print one table as LaTeX"))
    parser.add_argument("--table", choices=("v", "q", "policy"), help=tr("the table to print"))
    add_digits(parser)
    add_taken(parser)


def add_digits(parser: argparse.ArgumentParser, default: int | None = None) -> None:
    parser.add_argument(
        "--digits", type=whole_number(0, 15), default=default, metavar="N", help=tr("decimal places to print")
    )


def print_result(
    arguments: argparse.Namespace, result: Result, title: str, facts: Mapping[str, object], notes: Sequence[str] = ()
) -> None:
    """`facts` are further keys of the JSON object, and `notes` further lines of the text."""
    world = result.mdp.world
    held = holding(arguments, world)
    digits = DIGITS if arguments.digits is None else arguments.digits
    if arguments.json:
        print_json({**_as_data(result, held), **facts})
    elif arguments.csv or arguments.latex:
        kind: Kind = arguments.table or "v"
        table = {"v": result.values, "q": result.q, "policy": result.best}[kind]
        if arguments.csv:
            print(table_csv(world, table, kind, arguments.digits, held), end="")
        else:
            print(table_latex(world, table, kind, digits, title, held), end="")
        if result.is_doubtful:  # PowerShell and notebooks show standard error in red.
            print(result.message, file=sys.stderr)
    else:
        tables = _text_tables(result, title, arguments.table, digits, held)
        print("\n\n".join([*tables, _summary(result, digits, [*_holding_notes(world, held), *notes])]))


def print_json(data: object) -> None:
    print(msgspec.json.encode(data).decode())


def json_number(value: float) -> float | str:
    return float(value) + 0.0 if math.isfinite(value) else "undefined" if math.isnan(value) else str(float(value))


def number_text(value: float, digits: int) -> str:
    return tr("undefined") if math.isnan(value) else f"{value:z.{digits}f}"


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths, strict=False)) for row in rows)


def _as_data(result: Result, held: int) -> dict[str, object]:
    mdp = result.mdp
    world = mdp.world
    layer = slice(held * world.cells.size, (held + 1) * world.cells.size)
    names = [*world.rules.actions, None]  # The policy's -1 picks the last.
    q = _json_numbers(result.q[layer])
    q[~mdp.allowed[layer]] = None
    by_cell = {
        "values": _json_numbers(result.values[layer]).tolist(),
        "q": q.tolist(),
        "best": spelled_sets(result.best[layer], world.rules.actions, tuple),
        "policy": [names[action] for action in result.policy[layer].tolist()],
    }
    return {
        "status": result.status,
        "message": result.message,
        "gamma": world.gamma,
        "actions": world.rules.actions,
        "start_value": json_number(mdp.start_value(result.values)),
        **({"taken": world.items.taken(held)} if world.items else {}),
        **{key: _grid(entries, world.states_with(held)) for key, entries in by_cell.items()},
    }


def json_grid(mdp: CompiledWorld, table: Floats, held: int) -> Any:
    return _grid(_json_numbers(mdp.space.grid(table, held).ravel()).tolist(), mdp.world.states_with(held))


def _json_numbers(table: Floats) -> Array:
    numbers = (table + 0.0).astype(object)
    unsettled = np.isnan(table) | np.isinf(table)
    numbers[unsettled] = [json_number(value) for value in table[unsettled].tolist()]
    return numbers


def _grid(by_cell: list[Any], given: Mask) -> Any:
    return np.where(given, np.fromiter(by_cell, object).reshape(given.shape), np.array(None)).tolist()


def _text_tables(result: Result, title: str, only: Kind | None, digits: int, held: int) -> list[str]:
    world = result.mdp.world
    number = partial(number_text, digits=digits)
    tables = []
    if only in (None, "v"):
        tables.append(f"{title}\n{aligned(grid_of_texts(world, result.values, 'v', held, number, symbols))}")
    if only == "q":
        rows = [["", "", *world.rules.actions]]
        for (name, q), state in zip(q_rows(world, result.q, number), result.mdp.states.tolist(), strict=False):
            if world.held_in(state) == held:
                rows.append([f"s{name}", str(list(world.position(state))), *(each or "-" for each in q)])
        tables.append(f"{title}\n{aligned(rows)}")
    if only in (None, "policy"):
        arrows = grid_of_texts(world, result.best, "policy", held, number, symbols)
        tables.append(f"{tr('Greedy actions')}\n{aligned(arrows)}")
    return tables


def _holding_notes(world: World, held: int) -> list[str]:
    if taken := " ".join(str(list(cell)) for cell in world.items.taken(held)):
        return [tr("These are the states with {items} taken.", items=taken)]
    return [tr("These are the states with nothing taken; --taken shows others.")] * bool(world.items)


def _summary(result: Result, digits: int, notes: Sequence[str]) -> str:
    start = number_text(result.mdp.start_value(result.values), digits)
    return "\n".join(
        [
            tr("γ = {gamma:.12g}. The start's value is {value}.", gamma=result.mdp.world.gamma, value=start),
            *notes,
            f"{tr(_STATUS[result.status])} {result.message}".strip(),
        ]
    )
