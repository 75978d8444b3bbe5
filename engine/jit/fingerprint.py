"""All that decides a kernel's machine code: its bytecode, and every function and constant that it reaches.

numba's own cache notices a change to a function's own file only. This reads the live objects, not their files, so it
does not matter where a module lies, how it was imported, or whether its file has changed since.
"""

import hashlib
from collections.abc import Iterator, Mapping
from enum import EnumType
from types import CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any

import numpy as np

from engine.jit.kernels import Kernel


def fingerprint(function: object) -> str:
    return hashlib.sha256("\n".join(_described(function, (), {})).encode()).hexdigest()


def names_in(code: CodeType) -> tuple[str, ...]:
    """The globals and the attributes that it uses."""
    inner = (name for constant in code.co_consts if isinstance(constant, CodeType) for name in names_in(constant))
    return (*code.co_names, *inner)


def used(namespace: Mapping[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    found = {name: namespace[name] for name in names if name in namespace}
    return {name: each.resolve() if isinstance(each, LazyImportType) else each for name, each in found.items()}


def is_built_into_numba(thing: FunctionType | ModuleType) -> bool:
    module = (thing.__module__ or "") if isinstance(thing, FunctionType) else thing.__name__
    return module.partition(".")[0] in ("numpy", "numba", "math", "random")


def _described(thing: object, names: tuple[str, ...], seen: dict[object, int]) -> Iterator[str]:
    """`names` are those that the code in hand uses, and so may ask a module for."""
    if isinstance(thing, FunctionType | ModuleType):
        key = thing if isinstance(thing, FunctionType) else (thing, names)
        if key in seen:
            yield f"as {seen[key]}"
            return
        seen[key] = len(seen)
    match thing:
        case FunctionType() | ModuleType() if is_built_into_numba(thing):
            yield thing.__name__  # Their versions are in the cache's key.
        case Kernel(function=function) | object(py_func=function):
            yield "compiled apart"
            yield from _described(function, names, seen)
        case FunctionType():
            names = names_in(thing.__code__)
            cells = [cell.cell_contents for cell in thing.__closure__ or ()]
            for part in (thing.__code__, thing.__defaults__, *cells, *used(thing.__globals__, names).values()):
                yield from _described(part, names, seen)
        case ModuleType():
            for attribute in used(vars(thing), names).values():
                yield from _described(attribute, names, seen)
        case CodeType():
            yield f"{thing.co_code.hex()} {thing.co_names} {thing.co_varnames[: thing.co_argcount]}"
            yield from _described(thing.co_consts, names, seen)
        case tuple():
            yield f"{len(thing)} of {getattr(thing, '_fields', '')}"
            for item in thing:
                yield from _described(item, names, seen)
        case EnumType():
            yield repr(list(thing))
        case type():
            yield f"{thing.__name__} {getattr(thing, '_fields', '')} {getattr(thing, '_field_defaults', '')}"
        case np.ndarray():
            yield f"{thing.dtype} {thing.shape} {thing.tobytes().hex()}"
        case frozenset():
            yield repr(sorted(map(repr, thing)))
        case _:
            yield repr(thing)
