"""A world's V, Q or policy as CSV or LaTeX, for homework and slides.

Tables are arrays by cell, with or without the end state's row. V is a float a cell, and Q a float for each action.
A policy is an action's index a cell, or a mask of actions, or (with `kind="policy"`) their probabilities.
"""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np

from engine.arrays import Array
from engine.world.rules import ACTIONS, Action
from engine.world.world import LETTERS, World

Kind = Literal["v", "q", "policy"]

_LATEX_ARROW = dict(
    zip(
        ACTIONS,
        r"\uparrow \rightarrow \downarrow \leftarrow \nearrow \searrow \swarrow \nwarrow \circ".split(),  # noqa: SIM905
        strict=True,
    )
)


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def as_cell_text(text: str) -> str:
    """A user's text in a form that no spreadsheet takes for a formula."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return f"'{text}" if re.match(r"\s*[-=+@＝＋－＠]", text) else text


def table_csv(world: World, table: Array, kind: Kind | None = None, digits: int | None = None) -> str:
    """V and a policy in the map's shape, Q with a row for each state. Without `digits`, numbers are given in full."""

    def number(value: float) -> str:
        return "undefined" if math.isnan(value) else _decimal(value, digits)

    kind = kind or _kind_of(table)
    if kind == "q":
        return csv_text([["state", *world.rules.actions], *([f"s{n}", *q] for n, q in _q_rows(world, table, number))])
    return csv_text(_grid(world, table, kind, number, "/".join))


def table_latex(world: World, table: Array, kind: Kind | None = None, digits: int = 2, title: str = "") -> str:
    """A `tabular` that needs no package. The title becomes a comment above it."""

    def number(value: float) -> str:
        return "undefined" if math.isnan(value) else "$" + _decimal(value, digits).replace("inf", r"\infty") + "$"

    def arrows(actions: Sequence[Action]) -> str:
        return "$" + "".join(_LATEX_ARROW[action] for action in actions) + "$" if actions else ""

    kind = kind or _kind_of(table)
    if kind == "q":
        rows = [["state", *world.rules.actions], *([f"$s_{{{n}}}$", *q] for n, q in _q_rows(world, table, number))]
    else:
        rows = _grid(world, table, kind, number, arrows)
    columns = "|" + ("c|" if kind == "policy" else "r|") * len(rows[0])
    lines = [f"% {line}" for line in title.splitlines()]
    lines += [rf"\begin{{tabular}}{{{columns}}}", r"\hline"]
    lines += [" & ".join(row).replace("#", r"\#") + r" \\ \hline" for row in rows]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _kind_of(table: Array) -> Kind:
    return "policy" if table.dtype.kind != "f" else "v" if table.ndim == 1 else "q"


def _decimal(value: float, digits: int | None) -> str:
    return repr(value + 0.0) if digits is None else f"{value:z.{digits}f}"


def _q_rows(world: World, q: Array, number: Callable[[float], str]) -> Iterable[tuple[int, list[str]]]:
    return enumerate(([*map(number, row)] for row in q[np.flatnonzero(world.is_state)].tolist()), 1)


def _grid(
    world: World, table: Array, kind: Kind, number: Callable[[float], str], named: Callable[[Sequence[Action]], str]
) -> list[list[str]]:
    """Where there is nothing to give, a cell shows its letter of the map."""
    table = table[: world.cells.size]
    actions = world.rules.actions
    if kind == "v":
        texts = list(map(number, table.tolist()))
    else:
        chosen = table[:, None] == np.arange(len(actions)) if table.ndim == 1 else table > 0
        texts = [named([a for a, taken in zip(actions, row, strict=True) if taken]) for row in chosen.tolist()]
    given = world.is_state if kind == "v" else world.can_act
    grid = np.where(given, np.array(texts, object).reshape(world.shape), np.array(list(LETTERS), object)[world.cells])
    return [list(row) for row in grid]
