"""A run's transitions as CSV, one move on a line, for students to replay through their own code."""

from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np

from engine.arrays import Array
from engine.files.atomic import atomic_write, refuse_overwriting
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
    with atomic_write(path) as file:
        columns = _columns(run, experience(run, lambda share: report(share / 2)))
        count = len(columns["step"])
        file.write(",".join(columns).encode() + b"\n")
        for first in range(0, count, _ROWS_AT_A_TIME):
            report((1 + first / count) / 2)
            file.write(_lines([column[first : first + _ROWS_AT_A_TIME] for column in columns.values()]))
    return count


def _columns(run: RecordedRun, seen: Experience) -> dict[str, Array]:
    moves = seen.moves
    world = run.world
    row, column = run.mdp.space.positions(moves["s"])
    next_row, next_column = run.mdp.space.positions(moves["s_next"])
    table = run.algorithm.wording.entry
    learned = ("alpha", "target", f"{table}_before", f"{table}_after")
    return {
        "step": seen.first_step + np.arange(len(moves)),
        "episode": seen.episodes,
        "state": seen.setting["state"],
        "row": row,
        "column": column,
        "action": np.array(world.rules.actions, object)[moves["a"]],
        "reward": moves["r"],
        "next_state": seen.setting["next_state"],
        "next_row": next_row,
        "next_column": next_column,
        "terminated": moves["terminated"].view(np.uint8),
        "truncated": moves["truncated"].view(np.uint8),
        "gamma": seen.setting["gamma"],
        **{heading: seen.learned[name] for heading, name in zip(learned, LEARNED, strict=True)},
    }


def _lines(columns: list[Array]) -> bytes:
    """msgspec writes floats in full many times faster than `csv` does. It spells NaN as null, which becomes blank."""
    rows = msgspec.json.encode(list(zip(*(column.tolist() for column in columns), strict=True)))
    return rows.replace(b"],", b"\n").replace(b"null", b"").translate(None, b'[]"') + b"\n"
