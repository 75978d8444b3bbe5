"""The only use of numba's private parts. pyproject.toml caps its version, and test_kernel_cache.py holds these."""

import hashlib
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target

from engine.jit import store
from engine.jit.fingerprint import fingerprint

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def dispatcher(function: Callable[..., Any], is_kernel: bool) -> Any:
    # numba warns when a helper is reused for a record that has extra fields at its end, which is safe.
    warnings.filterwarnings("ignore", ".*Record", numba.NumbaExperimentalFeatureWarning)
    if not is_kernel:
        return numba.njit(function, **_OPTIONS, forceinline=True, no_cpython_wrapper=True)
    compiled = numba.njit(function, **_OPTIONS)
    compiled._cache = _Cache(function)
    return compiled


def load_numba() -> None:
    """What the first kernel would otherwise wait for."""
    cpu_target.target_context.refresh()


class _Cache(NullCache):  # type: ignore[misc]
    """A file for each list of argument types, named by all that decides its code. So there is no index to tear."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        stored = store.load(self._file_name(signature, context.codegen()))
        return stored and CompileResult._rebuild(context, *serialize.loads(stored))

    def save_overload(self, signature: Any, result: Any) -> None:
        # Code that holds the address of a large array would not run in another process.
        if not result.library.has_dynamic_globals:
            store.save(self._file_name(signature, result.codegen), serialize.dumps(result._reduce()))

    def _file_name(self, signature: Any, codegen: Any) -> str:
        versions = sys.version, numba.__version__, np.__version__
        # The module tells apart two copies of the engine: stored code names the classes of its arguments.
        function = self._function.__module__, fingerprint(self._function)
        key = repr((versions, _OPTIONS, codegen.magic_tuple(), signature, function))
        return f"{self._function.__name__.strip('_')}-{hashlib.sha256(key.encode()).hexdigest()[:32]}.nbc"
