"""`@kernel`: a function that numba compiles on first use, with all the plain functions that it calls.

Those stay ordinary Python, and with NUMBA_DISABLE_JIT=1 so does the kernel. Compiled code runs without the GIL and
without reference counting, so it cannot allocate arrays: callers pass them in.
"""

import inspect
import os
from collections.abc import Callable
from functools import cached_property, update_wrapper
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


def kernel[F: Callable[..., Any]](function: F) -> F:
    """It takes positional arguments only. Another kernel calls it without inlining it."""
    return cast(F, Kernel(function))


class ArgumentsFor:
    """Picks a function's arguments by their names, from the fields of two named tuples. Kernels can call it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.names = tuple(inspect.signature(function).parameters)

    def __call__(self, first: Any, second: Any) -> tuple[Any, ...]:
        check_names(self.names, (*first._fields, *second._fields))
        return tuple(getattr(first if name in first._fields else second, name) for name in self.names)

    def __repr__(self) -> str:
        return f"ArgumentsFor{self.names}"


def check_names(asked: tuple[str, ...], offered: tuple[str, ...]) -> None:
    for name in asked:
        if name not in offered:
            raise TypeError(f"a rule asks for the argument {name}, and can have only these: {', '.join(offered)}")
