"""Copies of the user's table, whatever it is made of. One is taken at every step, so it is only bytes."""

import math
import operator
import struct
from typing import Any, NamedTuple, NoReturn

import numpy as np

from engine.arrays import Ints
from engine.errors import InputError
from engine.language import tr


class Layout(NamedTuple):
    """How to read a copy's bytes."""

    dtype: np.dtype[Any]
    entries: Ints  # of the flattened table, for each number
    holds_q: bool | None  # None for an empty dictionary
    precision: float


def _precision(dtype: np.dtype[Any]) -> float:
    return float(np.finfo(dtype).eps) if dtype.kind == "f" else 1.0 if dtype.kind in "iub" else 0.0


def _numbers(row: Any) -> Any:
    return row.values() if isinstance(row, dict) else row if hasattr(row, "__len__") else (row,)


def _packed(numbers: Any) -> bytes:
    return struct.pack(f"{len(numbers)}d", *numbers)


class _Rows:
    """A list or a dictionary, and a twin of it. Comparing the two takes a fraction of the time of reading one."""

    def __init__(self, table: Any, rows: dict[Any, Any]) -> None:
        first = next(iter(rows.values()), None)
        # Arrays stay in the twin as they are, and are read through their buffers.
        self.are_arrays = bool(rows) and all(
            isinstance(row, np.ndarray)
            and row.dtype == np.asarray(first).dtype
            and row.flags.c_contiguous
            and row.dtype.kind in "fiu"
            and row.size > 1
            for row in rows.values()
        )
        twins = rows if self.are_arrays else {key: _twin(row) for key, row in rows.items()}
        self._twin: Any = twins if isinstance(table, dict) else list(twins.values())
        self._places = {key: place for place, key in enumerate(rows)}
        self.pieces: list[Any] = [
            memoryview(row) if self.are_arrays else _packed(_numbers(row)) for row in rows.values()
        ]

    def follows(self, table: Any, s: int, a: int) -> bool:
        """Takes in a change to that state's row. False if anything else has changed."""
        try:
            key = s if s in self._places else (s, a)
            if not self.are_arrays and (place := self._places.get(key)) is not None:
                row = self._twin[key] = _twin(table[key])
                size = len(self.pieces[place])
                self.pieces[place] = _packed(_numbers(row))
                if len(self.pieces[place]) != size:
                    return False
            return bool(table == self._twin)
        except ValueError, LookupError:  # A new array will not say whether it is equal.
            return False


def _twin(row: Any) -> Any:
    return row.copy() if isinstance(row, list | dict | np.ndarray) else row


class TableCopier:
    def __init__(self, source: Any, states: int, actions: int) -> None:
        """`source` is the table, or a function that returns it."""
        self._table = source if callable(source) else lambda: source
        self._states, self._actions = states, actions
        self._form: object = None
        self._rows: _Rows | None = None
        self._layout: Layout

    def copy(self, s: int = 0, a: int = 0) -> tuple[Layout, bytes]:
        """`s` and `a` say where it has most likely changed."""
        table = self._table()
        if type(table) is np.ndarray and (table.shape, table.dtype) == self._form:
            return self._layout, table.tobytes()
        try:
            if not isinstance(table, dict | list):
                return self._of_array(np.asarray(table))
            if not (self._rows and self._rows.follows(table, s, a)):
                self._rows = self._read(table)
            return self._layout, b"".join(self._rows.pieces)
        except InputError:
            raise
        except (TypeError, ValueError, struct.error) as error:
            self._refuse(str(error))

    def _refuse(self, found: object) -> NoReturn:
        message = tr(
            "table: it must hold a number, or {actions} of them, for each of the states 0 to {last}; found {found}"
        )
        raise InputError(message.format(actions=self._actions, last=self._states - 1, found=str(found)[:80]))

    def _of_array(self, table: Any) -> tuple[Layout, bytes]:
        if table.dtype.kind not in "fiub" or table.itemsize > 8:
            table = table.astype(np.float64)
        if (table.shape, table.dtype) != self._form:
            entries = np.arange(table.size)
            holds_q = table.shape[-1:] == (self._actions,) and math.prod(table.shape[:-1]) == self._states
            if not holds_q and table.shape == (self._actions, self._states):
                holds_q = True
                entries = entries.reshape(self._states, -1).T.ravel()
            if not holds_q and table.size != self._states:
                self._refuse(table.shape)
            self._layout = Layout(table.dtype, entries, holds_q, _precision(table.dtype))
            self._form, self._rows = (table.shape, table.dtype), None
        return self._layout, table.tobytes()

    def _read(self, table: Any) -> _Rows:
        by_key: dict[Any, Any] = dict(table) if isinstance(table, dict) else dict(enumerate(table))
        rows = _Rows(table, by_key)
        first: Any = next(iter(by_key.values()), 0.0)
        dtype = first.dtype if rows.are_arrays else np.dtype(np.float64)
        if (form := (list(by_key), list(map(len, rows.pieces)), dtype)) == self._form:
            return rows
        holds_q: bool | None = True
        if hasattr(first, "__len__"):
            places = [(s, a) for s, row in by_key.items() for a in (row if isinstance(row, dict) else range(len(row)))]
        else:
            holds_q = isinstance(next(iter(by_key)), tuple) if by_key else None
            places = [key if holds_q else (key, 0) for key in by_key]
        for s, a in places:
            if operator.index(s) not in range(self._states) or operator.index(a) not in range(self._actions):
                self._refuse((s, a) if holds_q else s)
        entries = np.array([s * (self._actions if holds_q else 1) + a for s, a in places], np.int64)
        # In a list or a dictionary, a whole number gives way to whatever is put there.
        number = next(iter(_numbers(first)), 0.0)
        self._layout = Layout(
            dtype, entries, holds_q, _precision(number.dtype if isinstance(number, np.floating) else dtype)
        )
        self._form = form
        return rows
