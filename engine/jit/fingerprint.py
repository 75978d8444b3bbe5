"""All that decides a kernel's machine code: its bytecode, and every function and constant that it reaches.

numba's own cache notices a change to a function's own file only. This reads the live objects, not their files, so it
does not matter where a module lies, how it was imported, or whether its file has changed since.
"""

from collections.abc import Iterator
from enum import EnumType
from types import CodeType, FunctionType, ModuleType

import numpy as np


def fingerprint(function: object) -> str:
    return "\n".join(_described(function, (), {}))


def _described(thing: object, names: tuple[str, ...], seen: dict[object, int]) -> Iterator[str]:
    """`names` are those that the code in hand uses, and so may ask a module for."""
    thing = getattr(thing, "py_func", None) or getattr(thing, "__wrapped__", thing)
    if isinstance(thing, FunctionType | ModuleType):
        key = thing if isinstance(thing, FunctionType) else (thing, names)
        if key in seen:
            yield f"as {seen[key]}"
            return
        seen[key] = len(seen)
    match thing:
        case FunctionType() | ModuleType() if _library_of(thing) in ("numpy", "numba", "math"):
            yield thing.__name__  # Their versions are in the cache's key.
        case FunctionType():
            names = tuple(_names_in(thing.__code__))
            cells = [cell.cell_contents for cell in thing.__closure__ or ()]
            used = [thing.__globals__[name] for name in names if name in thing.__globals__]
            for part in (thing.__code__, thing.__defaults__, *cells, *used):
                yield from _described(part, names, seen)
        case ModuleType():
            for name in names:
                if name in vars(thing):
                    yield from _described(getattr(thing, name), names, seen)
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


def _library_of(thing: FunctionType | ModuleType) -> str:
    return (thing.__module__ if isinstance(thing, FunctionType) else thing.__name__).partition(".")[0]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
