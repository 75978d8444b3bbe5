"""A world's V, Q or policy as CSV or LaTeX, for homework and slides.

Tables have the MDP's rows. V is a float a state, and Q a float for each action. A policy is a mask of actions.
A grid shows one holding. Q has a row for every state of every holding.
"""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import Literal

import numpy as np

from engine.arrays import Array, Mask, as_bits, as_flags
from engine.world.rules import MOVES, Action
from engine.world.world import LETTERS, World

Kind = Literal["v", "q", "policy"]

_LATEX_ARROW = dict(
    zip(
        MOVES,
        r"\uparrow \rightarrow \downarrow \leftarrow \nearrow \searrow \swarrow \nwarrow \circ".split(),  # noqa: SIM905
        strict=True,
    )
)
_LATEX_WORDS = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater", "|": "bar"}
_LATEX_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"} | {sign: f"\\text{word}{{}}" for sign, word in _LATEX_WORDS.items()}
)


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def as_cell_text(text: str) -> str:
    """A user's text in a form that no spreadsheet takes for a formula."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return f"'{text}" if re.match(r"\s*[-=+@＝＋－＠]", text) else text


def csv_field(text: str) -> str:
    return csv_text([[as_cell_text(text)]])[:-1]


def _latex_text(text: str) -> str:
    return text.translate(_LATEX_ESCAPES)


def table_csv(world: World, table: Array, kind: Kind, digits: int | None = None, held: int = 0) -> str:
    """V and a policy in the map's shape, Q with a row for each state. Without `digits`, numbers are given in full."""

    def number(value: float) -> str:
        return "undefined" if math.isnan(value) else _decimal(value, digits)

    if kind == "q":
        heading = ["state", *map(as_cell_text, world.rules.actions)]
        return csv_text([heading, *([f"s{n}", *q] for n, q in q_rows(world, table, number))])
    return csv_text(grid_of_texts(world, table, kind, held, number, lambda actions: as_cell_text("/".join(actions))))


def table_latex(world: World, table: Array, kind: Kind, digits: int = 2, title: str = "", held: int = 0) -> str:
    """A `tabular` that needs no package. The title becomes a comment above it."""

    def number(value: float) -> str:
        return "undefined" if math.isnan(value) else "$" + _decimal(value, digits).replace("inf", r"\infty") + "$"

    def arrows(actions: Sequence[Action]) -> str:
        moves = "".join(_LATEX_ARROW.get(action, "") for action in actions)
        names = [_latex_text(action) for action in actions if action not in _LATEX_ARROW]
        return "/".join([f"${moves}$", *names] if moves else names)

    if kind == "q":
        heading = ["state", *map(_latex_text, world.rules.actions)]
        rows = [heading, *([f"$s_{{{n}}}$", *q] for n, q in q_rows(world, table, number))]
    else:
        rows = grid_of_texts(world, table, kind, held, number, arrows, _latex_text)
    columns = "|" + ("c|" if kind == "policy" else "r|") * len(rows[0])
    lines = [f"% {line}" for line in title.splitlines()]
    lines += [rf"\begin{{tabular}}{{{columns}}}", r"\hline"]
    lines += [" & ".join(row) + r" \\ \hline" for row in rows]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _decimal(value: float, digits: int | None) -> str:
    return repr(value + 0.0) if digits is None else f"{value:z.{digits}f}"


def q_rows(world: World, q: Array, number: Callable[[float], str]) -> Iterable[tuple[int, list[str]]]:
    """Each state's number from 1, and its q. An action outside A(s) is blank."""
    states = np.flatnonzero([world.states_with(held) for held in range(world.items.holdings)])
    texts = [[*map(number, row)] for row in q[states].tolist()]
    if world.has_action_sets:
        is_out = ~as_flags(world.action_sets, q.shape[1]) & world.can_act[..., None]
        for row, action in np.argwhere(is_out.reshape(-1, q.shape[1])[states % world.cells.size]).tolist():
            texts[row][action] = ""
    return enumerate(texts, 1)


def grid_of_texts(
    world: World,
    table: Array,
    kind: Kind,
    held: int,
    number: Callable[[float], str],
    named: Callable[[Sequence[Action]], str],
    letter: Callable[[str], str] = str,
) -> list[list[str]]:
    """Where there is nothing to give, a cell shows its letter of the map."""
    table = table[held * world.cells.size :][: world.cells.size]
    texts = list(map(number, table.tolist())) if kind == "v" else spelled_sets(table, world.rules.actions, named)
    given = world.states_with(held) if kind == "v" else world.states_with(held) & world.can_act
    letters = np.array([*map(letter, LETTERS)], object)
    return list(np.where(given, np.array(texts, object).reshape(world.shape), letters[world.cells]).tolist())


def spelled_sets[T](chosen: Mask, actions: Sequence[Action], spell: Callable[[Sequence[Action]], T]) -> list[T]:
    """For each row of a mask of actions. Each set is spelled once, however many rows have it."""
    _, firsts, which = np.unique(as_bits(chosen), return_index=True, return_inverse=True)
    spelled = [spell(tuple(compress(actions, row))) for row in chosen[firsts].tolist()]
    return [spelled[index] for index in which.tolist()]
