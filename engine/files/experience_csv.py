"""A run's transitions as CSV, one move on a line, for students to replay through their own code."""

from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np

from engine.arrays import Array
from engine.files.atomic import atomic_write, refuse_overwriting
from engine.files.tables import csv_field
from engine.runs.history import RecordedRun
from engine.runs.transitions import LEARNED, Experience, experience

_ROWS_AT_A_TIME = 20_000


def export_transitions(
    run: RecordedRun,
    path: Path | str,
    source: Path | str | None = None,
    checkpoint: Callable[[float], None] | None = None,
) -> int:
    """Gives the number of moves written, which `transitions.MOST_MOVES` caps.

    `source` is the file that the world came from. `checkpoint` gets the share done, and may raise Cancelled.
    """
    refuse_overwriting(path, source)
    report = checkpoint or (lambda _: None)
    # The names go in last, because `_lines` removes quotes and brackets.
    names = np.array([csv_field(action).encode() for action in run.mdp.action_names], object)
    with atomic_write(path) as file:
        seen = experience(run, lambda share: report(share / 2))
        columns = _columns(run, seen)
        count = len(columns["step"])
        file.write(",".join(columns).encode() + b"\n")
        for first in range(0, count, _ROWS_AT_A_TIME):
            report((1 + first / count) / 2)
            rows = slice(first, first + _ROWS_AT_A_TIME)
            file.write(_lines([column[rows] for column in columns.values()]) % tuple(names[seen.moves["a"][rows]]))
    return count


def _columns(run: RecordedRun, seen: Experience) -> dict[str, Array]:
    moves = seen.moves
    setting = seen.setting
    table = run.algorithm.wording.entry
    learned = ("alpha", "target", f"{table}_before", f"{table}_after")
    return {
        "step": seen.first_step + np.arange(len(moves)),
        "episode": seen.episodes,
        "state": setting["state"],
        "row": setting["row"],
        "column": setting["column"],
        "action": np.full(len(moves), "%b", object),
        "reward": moves["r"],
        "next_state": setting["next_state"],
        "next_row": setting["next_row"],
        "next_column": setting["next_column"],
        "terminated": moves["terminated"].view(np.uint8),
        "truncated": moves["truncated"].view(np.uint8),
        "gamma": setting["gamma"],
        **{heading: seen.learned[name] for heading, name in zip(learned, LEARNED, strict=True)},
    }


def _lines(columns: list[Array]) -> bytes:
    """msgspec writes floats in full many times faster than `csv` does. It spells NaN as null, which becomes blank."""
    rows = msgspec.json.encode(list(zip(*(column.tolist() for column in columns), strict=True)))
    return rows.replace(b"],", b"\n").replace(b"null", b"").translate(None, b'[]"') + b"\n"
