"""`@kernel` and `@helper`: functions that numba compiles on first use and keeps on disk.

numba is imported by the first call, not by the decorator, so the window opens without waiting for it.
Compiled code runs without the GIL and without reference counting, so it cannot allocate arrays: callers pass them in.
"""

import hashlib
import os
import re
import sys
import threading
import warnings
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from importlib.metadata import version
from pathlib import Path
from secrets import token_hex
from typing import Any, TypeVar, cast

import platformdirs

F = TypeVar("F", bound=Callable[..., Any])

_ROOT = Path(__file__).parent.parent
_ENGINE_IMPORT = re.compile(rb"^from (engine[\w.]*) import ", re.MULTILINE)
_configuring = threading.Lock()


def cache_folder() -> Path:
    return Path(os.environ.get("GRIDWORLD_STUDIO_CACHE") or platformdirs.user_cache_path("gridworld-studio", False))


@cache
def _source(module: str) -> bytes:
    path = _ROOT.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()


@cache
def _imports(module: str) -> list[str]:
    return list(dict.fromkeys(found.decode() for found in _ENGINE_IMPORT.findall(_source(module))))


@cache
def module_folder(module: str) -> Path:
    """Where a module's machine code is kept.

    numba notices a change to a function's own file only, so the name holds a hash of all that the module imports.
    """
    digest = hashlib.sha256(f"{sys.version} {version('numba')}".encode())
    modules = [module]
    for name in modules:
        digest.update(_source(name))
        modules.extend(each for each in _imports(name) if each not in modules)
    return cache_folder() / "kernels" / f"{module}-{digest.hexdigest()[:16]}"


class CacheLocator:
    """Tells numba to use `module_folder`, which stays valid when the program is moved."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> "CacheLocator":
        return cls(function)

    def get_cache_path(self) -> str:
        return str(module_folder(self._function.__module__))

    def ensure_cache_path(self) -> None:
        module_folder(self._function.__module__).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> int:
        return 0

    def get_disambiguator(self) -> str:
        return str(self._function.__code__.co_firstlineno)


class _Compiled:
    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        self._function = function
        self._options = options
        update_wrapper(self, function)
        # Read now: after an upgrade under a running program, the file is no longer the code that would be compiled.
        _source(function.__module__)

    @cached_property
    def _dispatcher(self) -> Any:
        import numba

        # numba warns when a helper is reused for a record that has extra fields at its end, which is safe.
        warnings.filterwarnings("ignore", ".*Record", numba.NumbaExperimentalFeatureWarning)
        with _configuring:
            # The setting is process-wide; a script's own numba code must not see it.
            usual, numba.config.CACHE_LOCATOR_CLASSES = numba.config.CACHE_LOCATOR_CLASSES, f"{__name__}.CacheLocator"
            try:
                options = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
                dispatcher = numba.njit(self._function, **options, **self._options)
            finally:
                numba.config.CACHE_LOCATOR_CLASSES = usual
        if self._options.get("cache"):
            # numba numbers its files from 1, so two processes that compile a kernel for different argument types at
            # once would write the same file, and one would later load the other's code and crash.
            dispatcher._cache._cache_file._data_name_pattern = (
                f"{self._function.__name__}.{token_hex(6)}.{{number}}.nbc"
            )
        return dispatcher

    @property
    def _numba_type_(self) -> Any:
        """Lets compiled code call this object."""
        return self._dispatcher._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self._dispatcher(*arguments)


def kernel(function: F) -> F:
    """Compiled code that Python calls, with positional arguments."""
    return cast(F, _Compiled(function, cache=True))


def helper(function: F) -> F:
    """Compiled code that only other compiled code calls. It is inlined."""
    return cast(F, _Compiled(function, forceinline=True, no_cpython_wrapper=True))
