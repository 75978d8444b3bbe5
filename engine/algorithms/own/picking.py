"""Loads the rule that the user has picked. Nothing else in the program runs the user's code."""

import hashlib
import runpy
import symtable
from collections.abc import Callable
from importlib.util import decode_source
from itertools import count
from pathlib import Path
from types import FunctionType
from typing import Any

from engine.algorithms.catalogue import admit
from engine.algorithms.core.algorithm import Algorithm
from engine.algorithms.own.rule import located, own_rule
from engine.errors import InputError
from engine.language import tr

type MethodGiven = str | Path | Callable[..., object]

# By file or function. Picking a file again replaces its rule.
_picked: dict[Path | FunctionType, Algorithm[Any]] = {}


def picked_rules() -> list[Algorithm[Any]]:
    return list(_picked.values())


def is_rule_file(name: object) -> bool:
    return isinstance(name, str | Path) and str(name).lower().endswith(".py")


def algorithm_name(given: MethodGiven) -> str:
    """For a script, which picks a rule by giving it."""
    given = getattr(given, "py_func", given)
    return pick_rule(given).name if isinstance(given, FunctionType) or is_rule_file(given) else str(given)  # type: ignore[arg-type]


def pick_rule(source: Path | str | FunctionType) -> Algorithm[Any]:
    """A function, or a file whose function is named `update`."""
    if isinstance(source, FunctionType):
        rule = _picked.get(source) or own_rule(source, _free_name(source, source.__name__, "()"), source.__name__)
    else:
        source = Path(source).resolve()
        update, digest = _loaded(source)
        rule = own_rule(update, _free_name(source, source.stem, ".py"), source.name, f"{digest} {source}")
    _picked[source] = admit(rule)
    return rule


def pick_by_token(token: str) -> Algorithm[Any]:
    return pick_rule(token.partition(" ")[2])


def _free_name(source: Path | FunctionType, stem: str, ending: str) -> str:
    if source in _picked:
        return _picked[source].name
    taken = {rule.name for rule in _picked.values()}
    return next(name for n in count(1) if (name := stem + f"-{n}" * (n > 1) + ending) not in taken)


def _loaded(path: Path) -> tuple[FunctionType, str]:
    if not path.is_file():
        raise InputError(tr("{path}: cannot be read: {cause}", path=path, cause=tr("there is no such file or folder")))
    try:
        source = path.read_bytes()
        # A script that was picked by mistake is not run.
        is_rule = "update" in symtable.symtable(decode_source(source), str(path), "exec").get_identifiers()
        update = runpy.run_path(str(path)).get("update") if is_rule else None
    except (Exception, SystemExit) as error:
        raise located(error, str(path)) from None
    update = getattr(update, "py_func", update)
    if not isinstance(update, FunctionType):
        raise InputError(tr("{path}: it has no function named update", path=path))
    return update, hashlib.sha256(source).hexdigest()
