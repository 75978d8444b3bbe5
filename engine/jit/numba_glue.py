"""The only use of numba's private parts. pyproject.toml caps its version, and tests/engine/jit holds these.

numba is given a copy of each function, in whose namespace the functions that it calls are compiled ones.
"""

import hashlib
import sys
import warnings
from collections.abc import Callable
from functools import cache, partial
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.imputils import impl_ret_borrowed
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from engine.jit import store
from engine.jit.fingerprint import fingerprint, is_built_into_numba, names_in, used
from engine.jit.kernels import ArgumentsFor, Guarded, Kernel, sources_of

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

_GUARDED = _OPTIONS | {"_nrt": True, "boundscheck": True}

# numba warns when a function is reused for a record that has extra fields at its end, which is safe.
warnings.filterwarnings("ignore", ".*Record", numba.NumbaExperimentalFeatureWarning)

# By fingerprint, so that a function whose constants have changed is compiled again.
_called: dict[str, Any] = {}


def dispatcher(function: Any) -> Callable[..., Any]:
    copy = _unlinked_copy(function)
    compiled: Any = numba.njit(copy, **_OPTIONS)
    compiled._cache = _Cache(function, copy)
    return compiled  # type: ignore[no-any-return]


def load_numba() -> None:
    """What the first kernel would otherwise wait for."""
    cpu_target.target_context.refresh()


def _unlinked_copy(function: FunctionType) -> FunctionType:
    cells = tuple(CellType() for _ in function.__closure__ or ())
    # Stored code imports the module that it names, and a user's file may have none.
    return FunctionType(function.__code__, {"__name__": __name__}, None, function.__defaults__, cells)


def _link(function: FunctionType, copy: FunctionType, digest: str, is_guarded: bool) -> None:
    # Machine code is linked by name, and closures of one function share theirs.
    copy.__qualname__ = f"{function.__name__}_{digest[:16]}"
    names = names_in(function.__code__)
    compiled = partial(_compiled, names=names, is_guarded=is_guarded)
    copy.__globals__.update({name: compiled(each) for name, each in used(function.__globals__, names).items()})
    for cell, original in zip(copy.__closure__ or (), function.__closure__ or (), strict=True):
        cell.cell_contents = compiled(original.cell_contents)


def _compiled(thing: Any, names: tuple[str, ...], is_guarded: bool, modules: tuple[ModuleType, ...] = ()) -> Any:
    """What stands for it in compiled code, which uses those `names`."""
    match thing:
        case FunctionType() | ModuleType() if is_built_into_numba(thing) or thing in modules:
            return thing
        case Kernel() | FunctionType():
            return _compiled_function(thing, is_guarded)
        case ModuleType():
            module = ModuleType(thing.__name__)
            for name, each in used(vars(thing), names).items():
                setattr(module, name, _compiled(each, names, is_guarded, (*modules, thing)))
            return module
        case ArgumentsFor():
            return _picking(thing.names)
    return thing


def _compiled_function(thing: Any, is_guarded: bool) -> Any:
    if isinstance(thing, Guarded):
        thing, is_guarded = thing.function, True
    digest = "g" * is_guarded + fingerprint(thing)
    if digest not in _called and isinstance(thing, Kernel):
        _called[digest] = dispatcher(thing.function)
    elif digest not in _called:
        copy = _unlinked_copy(thing)
        _called[digest] = numba.njit(
            copy, **_GUARDED if is_guarded else _OPTIONS, forceinline=True, no_cpython_wrapper=True
        )
        _link(thing, copy, digest, is_guarded)
    return _called[digest]


@cache
def _picking(names: tuple[str, ...]) -> Any:
    def typed(_: Any, first: Any, second: Any, record: Any) -> Any:
        kinds = first, second, record
        sources = sources_of(names, *(each.fields for each in kinds))
        picked = numba.types.Tuple(
            [
                record.typeof(name) if source == 2 else kinds[source][kinds[source].fields.index(name)]
                for source, name in sources
            ]
        )

        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            values = [
                context.get_getattr(record, name)(context, builder, record, arguments[2], name)
                if source == 2
                else builder.extract_value(arguments[source], kinds[source].fields.index(name))
                for source, name in sources
            ]
            return impl_ret_borrowed(context, builder, picked, context.make_tuple(builder, picked, values))

        return picked(*kinds), generate

    return intrinsic(typed)


class _Cache(NullCache):  # type: ignore[misc]
    """A file for each list of argument types, named by all that decides its code. So there is no index to tear."""

    def __init__(self, function: FunctionType, copy: FunctionType) -> None:
        self._function = function
        self._copy = copy
        self._file_name = ""

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        digest = fingerprint(self._function)
        versions = sys.version, numba.__version__, np.__version__, context.codegen().magic_tuple()
        # The module tells apart two copies of the engine: stored code names the classes of its arguments.
        key = repr((versions, _OPTIONS, _spelled(signature), self._function.__module__, digest))
        self._file_name = f"{self._function.__name__.strip('_')}-{hashlib.sha256(key.encode()).hexdigest()[:32]}.nbc"
        if stored := store.load(self._file_name):
            return CompileResult._rebuild(context, *serialize.loads(stored))
        _link(self._function, self._copy, digest, is_guarded=False)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        # Code that holds the address of a large array would not run in another process.
        if not result.library.has_dynamic_globals:
            store.save(self._file_name, serialize.dumps(result._reduce()))


def _spelled(kind: Any) -> str:
    """numba's name for a named tuple leaves out its fields, though the code depends on their order."""
    if isinstance(kind, tuple | numba.types.BaseTuple):
        named = getattr(kind, "instance_class", ""), getattr(kind, "fields", "")
        return f"{named} {[_spelled(each) for each in kind]}"
    return repr(kind)
