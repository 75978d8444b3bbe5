"""`@kernel` and `@helper`: functions that numba compiles on first use and keeps on disk.

numba is imported by the first call, not by the decorator, so the window opens without waiting for it.
Compiled code runs without the GIL and without reference counting, so it cannot allocate arrays: callers pass them in.
"""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, cast

lazy from engine.jit import numba_glue


class _Compiled:
    def __init__(self, function: Callable[..., Any], is_kernel: bool) -> None:
        self._function = function
        self._is_kernel = is_kernel
        update_wrapper(self, function)

    @cached_property
    def _dispatcher(self) -> Any:

        return numba_glue.dispatcher(self._function, self._is_kernel)

    @property
    def _numba_type_(self) -> Any:
        """Lets compiled code call this object."""
        return self._dispatcher._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self._dispatcher(*arguments)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compiled code that Python calls, with positional arguments."""
    return cast(F, _Compiled(function, is_kernel=True))


def helper[F: Callable[..., Any]](function: F) -> F:
    """Compiled code that only other compiled code calls. It is inlined."""
    return cast(F, _Compiled(function, is_kernel=False))
