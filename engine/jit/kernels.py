"""`@kernel`: a function that numba compiles on first use, with all the plain functions that it calls.

Those stay ordinary Python, and with NUMBA_DISABLE_JIT=1 so does the kernel. Compiled code runs without the GIL and
without reference counting, so it cannot allocate arrays: callers pass them in.
"""

import inspect
import os
from collections.abc import Callable, Collection
from functools import cached_property, update_wrapper
from itertools import chain
from typing import Any, cast

import numpy as np

lazy from engine.jit import numba_glue


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        update_wrapper(self, function)

    @cached_property
    def runnable(self) -> Callable[..., Any]:
        if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
            return np.errstate(all="ignore")(self.function)  # Machine code does not warn either.
        return numba_glue.dispatcher(self.function)

    def __call__(self, *arguments: Any) -> Any:
        return self.runnable(*arguments)


class Guarded(Kernel):
    """The user's own function, for kernels to call. It may allocate arrays, and its indices are checked."""

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """It takes positional arguments only. Another kernel calls it without inlining it."""
    return cast(F, Kernel(function))


class ArgumentsFor:
    """Picks a function's arguments by name, from the fields of two named tuples and a record. Kernels can call it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.names = tuple(inspect.signature(function).parameters)

    def __call__(self, first: Any, second: Any, record: Any) -> tuple[Any, ...]:
        sources = sources_of(self.names, first._fields, second._fields, record.dtype.names)
        return tuple(getattr((first, second, record)[source], name) for source, name in sources)

    def __repr__(self) -> str:
        return f"ArgumentsFor{self.names}"


def sources_of(names: tuple[str, ...], *offered: Collection[str]) -> list[tuple[int, str]]:
    """Each name, after the place of the first offer that has it."""
    for name in names:
        if not any(name in each for each in offered):
            known = ", ".join(chain(*offered))
            raise TypeError(f"a rule asks for the argument {name}, and can have only these: {known}")
    return [(next(place for place, each in enumerate(offered) if name in each), name) for name in names]
