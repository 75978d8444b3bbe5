"""Turns copies of the table into its changes, and keeps the file up to date from another thread."""

import atexit
import secrets
import threading
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.algorithms.own.recording import CHANGE, RECORDED_MOVE, Recording
from engine.arrays import Array, Floats
from engine.errors import InputError
from engine.files.recording_file import MAX_CHANGES, MAX_STEPS, write_recording
from engine.files.world_file import as_bytes, world_text
from engine.language import tr
from engine.recordings.tables import Layout, TableCopier
from engine.world.world import World

_WAITING_BYTES = 1_000_000
_SECONDS_BETWEEN_WRITES = 0.25
# Writing takes at most this share of the loop's time.
_WRITING_SHARE = 0.05
_TRIES = 10

# A step's number, the table before it, and its move.
type Copy = tuple[int, Layout, bytes, tuple[Any, ...] | None]

_open: dict[Path, Recorder] = {}


class _Digested(NamedTuple):
    """It is replaced in one assignment, so that Ctrl-C cannot tear it."""

    copies: int
    first: Floats  # both have room for a table of Q
    latest: Floats
    holds_q: bool | None
    precision: float
    moves: tuple[Array, ...] = (np.empty(0, RECORDED_MOVE),)
    changes: tuple[Array, ...] = (np.empty(0, CHANGE),)


class Recorder:
    def __init__(self, path: Path | str, world: World, states: int, table: Any, **facts: Any) -> None:
        """`facts` are further fields of the Recording."""
        self.path = Path(path).resolve()
        self._shape = states, len(world.rules.actions)
        self.copier = TableCopier(table, *self._shape)
        self.masks: dict[int, Any] = {}
        self.is_open = True
        self._world = as_bytes(world_text(world))
        self._facts = {**facts, "identity": secrets.token_hex(8)}
        self._waiting: list[Copy] = []
        self._steps = 0
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._pause = _SECONDS_BETWEEN_WRITES
        absent = np.full(states * self._shape[1], np.nan)
        self._done = _Digested(0, absent, absent, None, 0.0)
        first = self._with([(0, *self.copier.copy(), None)])
        # A notebook's cell that is run again must not be overwritten by its own earlier run.
        if earlier := _open.get(self.path):
            earlier.close()
        self._write(first, is_finished=False)
        _open[self.path] = self

    def note(self, before: tuple[Layout, bytes], move: tuple[Any, ...] | None = None) -> None:
        if not self.is_open:
            return
        self._waiting.append((self._steps, *before, move))
        self._steps += 1
        if len(self._waiting) * (len(before[1]) + 200) > _WAITING_BYTES or self._steps == MAX_STEPS:
            with self._lock:
                self._digest()
            if self._steps >= MAX_STEPS or sum(map(len, self._done.changes)) >= MAX_CHANGES:
                self.close()
                message = tr("{path}: the recording is full, and ends after {count:,} steps")
                warnings.warn(message.format(path=self.path, count=self._steps), stacklevel=3)
                return
        if self._timer is None:
            self._timer = threading.Timer(self._pause, self.flush)
            self._timer.daemon = True
            self._timer.start()

    def flush(self) -> None:
        with self._lock, suppress(InputError):  # On Windows a reader can be in the way. The next write will do.
            self._timer = None
            if self.is_open:
                started = time.thread_time()
                self._digest()
                self._write(self._done, is_finished=False)
                self._pause = max(_SECONDS_BETWEEN_WRITES, (time.thread_time() - started) / _WRITING_SHARE)

    def close(self) -> None:
        if timer := self._timer:
            timer.cancel()
        with self._lock:
            if not self.is_open:
                return
            self._digest()
            done = self._done
            with suppress(Exception):  # By the time the program exits, its table may be gone.
                done = self._with([(done.copies, *self.copier.copy(), None)])
            for _ in range(_TRIES):
                with suppress(InputError):
                    self._write(done, is_finished=True)
                    break
                time.sleep(0.05)
            else:
                self._write(done, is_finished=True)
            self.is_open = False
            _open.pop(self.path, None)

    def _digest(self) -> None:
        taken = self._waiting[:]
        self._done = self._with(taken[self._done.copies - taken[0][0] :] if taken else [])
        del self._waiting[: len(taken)]

    def _with(self, copies: list[Copy]) -> _Digested:
        done = self._done
        for _, group in groupby(copies, lambda each: id(each[1])):
            _, (layout, *_), contents, moves = zip(*group, strict=True)
            if None not in (done.holds_q, layout.holds_q) and done.holds_q != layout.holds_q:
                raise InputError(tr("table: it has changed between V and Q"))
            tables = np.frombuffer(b"".join(contents), layout.dtype).reshape(len(contents), len(layout.entries))
            # By their bits, as NaN differs from itself.
            bits = tables.view(f"u{tables.itemsize}")
            differs = np.empty(tables.shape, bool)
            differs[0] = tables[0].astype(np.float64).view(np.uint64) != done.latest[layout.entries].view(np.uint64)
            differs[1:] = bits[1:] != bits[:-1]
            times, places = np.divmod(np.flatnonzero(differs), len(layout.entries) or 1)
            changes = np.empty(len(times), CHANGE)
            changes["step"] = done.copies - 1 + times
            changes["entry"] = layout.entries[places]
            changes["value"] = tables[times, places]
            first, latest = done.first, done.latest.copy()
            if not done.copies:
                first = first.copy()
                first[layout.entries] = tables[0]
            latest[layout.entries] = tables[-1]
            done = _Digested(
                copies=done.copies + len(contents),
                first=first,
                latest=latest,
                holds_q=done.holds_q if layout.holds_q is None else layout.holds_q,
                precision=max(done.precision, layout.precision),
                moves=_extended(done.moves, np.array([move for move in moves if move], RECORDED_MOVE)),
                changes=_extended(done.changes, changes[changes["step"] >= 0]),
            )
        return done

    def _write(self, done: _Digested, is_finished: bool) -> None:
        states, _ = self._shape
        first = done.first[:states] if done.holds_q is False else done.first.reshape(self._shape)
        steps = min(self._done.copies, done.copies)
        recording = Recording(first, steps, np.concatenate(done.changes), np.concatenate(done.moves), **self._facts)
        recording = replace(recording, precision=done.precision, is_finished=is_finished)
        if seen := self.masks.copy():
            masks = np.ones(self._shape, bool)
            masks[list(seen)] = list(seen.values())
            recording = replace(recording, masks=masks)
        write_recording(self.path, recording, self._world)


def _extended(pieces: tuple[Array, ...], piece: Array) -> tuple[Array, ...]:
    """Pieces of like size are joined, so that they stay few."""
    while pieces and len(pieces[-1]) <= 2 * len(piece):
        *earlier, last = pieces
        pieces, piece = tuple(earlier), np.concatenate([last, piece])
    return (*pieces, piece) if len(piece) or not pieces else pieces


def catch_up(path: Path | str) -> None:
    """Brings the file up to date, if this program is recording to it."""
    if recorder := _open.get(Path(path).resolve()):
        recorder.flush()


@atexit.register
def _close_all() -> None:
    for recorder in list(_open.values()):
        recorder.close()
