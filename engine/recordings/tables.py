"""Copies of the user's table, whatever it is made of. One is taken at every step, so it is only bytes."""

import math
import operator
from array import array
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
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


def _packed(numbers: Iterable[float]) -> bytes:
    return array("d", list(numbers)).tobytes()


def _packed_arrays(rows: Iterable[Any]) -> bytes:
    return b"".join(map(np.ndarray.tobytes, rows))


def _packed_lists(rows: Iterable[Any]) -> bytes:
    return _packed(chain.from_iterable(rows))


def _packed_dictionaries(rows: Iterable[Any]) -> bytes:
    return _packed(chain.from_iterable(map(dict.values, rows)))


class TableCopier:
    def __init__(self, source: Any, states: int, actions: int) -> None:
        """`source` is the table, or a function that returns it."""
        self._table = source if callable(source) else lambda: source
        self._states, self._actions = states, actions
        self._form: object = None
        self._size = -1
        self._pack: Callable[[Any], bytes] = _packed
        self._layout: Layout

    def copy(self) -> tuple[Layout, bytes]:
        table = self._table()
        try:
            if isinstance(table, dict):
                return self._of_rows(list(table), table.values())
            if isinstance(table, list):
                return self._of_rows(range(len(table)), table)
            return self._of_array(np.asarray(table))
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            self._refuse(str(error))

    def _refuse(self, found: object) -> NoReturn:
        message = tr(
            "table: it must hold a number, or {actions} of them, for each of the states 0 to {last}; found {found}"
        )
        raise InputError(message.format(actions=self._actions, last=self._states - 1, found=str(found)[:80]))

    def _of_array(self, table: Any) -> tuple[Layout, bytes]:
        if table.dtype.kind not in "fiub":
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
            self._form = table.shape, table.dtype
        return self._layout, table.tobytes()

    def _of_rows(self, keys: Any, rows: Any) -> tuple[Layout, bytes]:
        if keys == self._form and len(content := self._pack(rows)) == self._size:
            return self._layout, content
        first: Any = next(iter(rows), 0.0)
        dtype = np.dtype(np.float64)
        holds_q: bool | None = True
        if isinstance(first, Mapping):
            self._pack = _packed_dictionaries
            places = [(s, a) for s, row in zip(keys, rows, strict=True) for a in row]
            first = next(iter(first.values()), 0.0)
        elif np.ndim(first):
            is_uniform = all(isinstance(row, np.ndarray) and row.dtype == first.dtype for row in rows)
            self._pack, dtype = (_packed_arrays, first.dtype) if is_uniform else (_packed_lists, dtype)
            places = [(s, a) for s, row in zip(keys, rows, strict=True) for a in range(len(row))]
        else:
            self._pack = _packed
            holds_q = isinstance(keys[0], tuple) if keys else None
            places = [key if holds_q else (key, 0) for key in keys]
        for s, a in places:
            if operator.index(s) not in range(self._states) or operator.index(a) not in range(self._actions):
                self._refuse((s, a) if holds_q else s)
        entries = np.array([s * (self._actions if holds_q else 1) + a for s, a in places], np.int64)
        # In a list or a dictionary, a whole number gives way to whatever is put there.
        precision = _precision(first.dtype if isinstance(first, np.floating) else dtype)
        content = self._pack(rows)
        self._layout = Layout(dtype, entries, holds_q, precision)
        self._form, self._size = keys, len(content)
        return self._layout, content
