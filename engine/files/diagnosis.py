"""Says why data does not fit a msgspec type: in the user's language, with the place, and with a suggestion.

msgspec does the checking. This walk runs only after it has refused.
"""

import difflib
import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NoReturn

from msgspec import inspect as types

from engine.algorithms.core.settings import did_you_mean
from engine.errors import InputError
from engine.language import tr

_LISTS = (types.ListType, types.VarTupleType)
_NUMBERS = (types.IntType, types.FloatType)


@dataclass(frozen=True)
class Flaw:
    """Stands where the parser met something that no type accepts."""

    cause: str


def within(place: str, key: str) -> str:
    return f"{place}.{key}" if place else key


def fail(place: str, cause: str) -> NoReturn:
    raise InputError(f"{place}: {cause}" if place else cause)


def shown(value: object) -> str:
    """A user's value, short and on one line."""
    if isinstance(value, list | tuple):
        return tr("a list of {count}", count=len(value))
    if isinstance(value, dict):
        return tr("an object")
    text = json.dumps(value[:50] if isinstance(value, str) else value, ensure_ascii=False, default=str)
    text = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text[:50])
    return text if len(text) <= 40 else text[:39] + "…"


def respelled(value: Any, kind: types.Type, place: str) -> Any:
    """The value with keys and names in their proper case. Raises InputError at the first real fault."""
    if isinstance(value, Flaw):
        fail(place, value.cause)
    options = _options(kind)
    for option in options:
        if _has_shape(value, option):
            return _checked(value, option, place)
    expected = tr(" or ").join(dict.fromkeys(map(_described, options)))
    fail(place, tr("expected {expected}, found {found}", expected=expected, found=shown(value)))


def _options(kind: types.Type) -> list[types.Type]:
    if isinstance(kind, types.Metadata):
        return _options(kind.type)
    if isinstance(kind, types.UnionType):
        return [option for member in kind.types for option in _options(member)]
    return [kind]


def _has_shape(value: Any, kind: types.Type) -> bool:
    match kind:
        case types.NoneType():
            return value is None
        case types.FloatType():
            return type(value) in (int, float)
        case types.IntType():
            return type(value) is int or (type(value) is float and value.is_integer())
        case types.BoolType():
            return type(value) is bool
        case types.StrType():
            return isinstance(value, str)
        case types.LiteralType():
            return type(value) in map(type, kind.values)
        case types.ListType() | types.VarTupleType():
            return isinstance(value, list | tuple)
        case types.TupleType():
            return isinstance(value, list | tuple) and len(value) == len(kind.item_types)
        case types.StructType() | types.DictType():
            return isinstance(value, dict)
    return True  # Any other type is left to msgspec's own message.


def _described(kind: types.Type) -> str:
    match kind:
        case types.NoneType():
            return "null"
        case types.FloatType():
            return tr("a number")
        case types.IntType():
            return tr("a whole number")
        case types.BoolType():
            return "true / false"
        case types.StrType():
            return tr("text in quotes")
        case types.LiteralType():
            return " / ".join(map(str, kind.values))
        case types.TupleType():
            return tr("a list of {count}", count=len(kind.item_types))
    return tr("a list") if isinstance(kind, _LISTS) else tr("an object")


def _checked(value: Any, kind: types.Type, place: str) -> Any:
    if isinstance(kind, _NUMBERS):
        _check_range(value, kind.ge, kind.le, place)
        return int(value) if isinstance(kind, types.IntType) else value
    if isinstance(kind, types.LiteralType):
        return _choice(value, kind.values, place)
    if isinstance(kind, types.TupleType):
        return [respelled(item, kind.item_types[index], f"{place}[{index}]") for index, item in enumerate(value)]
    if isinstance(kind, _LISTS):
        if kind.min_length and not value:
            fail(place, tr("must not be empty"))
        if kind.max_length is not None and len(value) > kind.max_length:
            fail(place, tr("has {count} items, and the limit is {limit}", count=len(value), limit=kind.max_length))
        return [respelled(item, kind.item_type, f"{place}[{index}]") for index, item in enumerate(value)]
    if isinstance(kind, types.DictType):
        names = [respelled(key, kind.key_type, place) for key in value]
        return _entries(names, value, dict.fromkeys(names, kind.value_type), place)
    if isinstance(kind, types.StructType):
        return _struct(value, kind, place)
    return value


def _check_range(value: float, least: float | None, most: float | None, place: str) -> None:
    if least is not None and most is not None and not least <= value <= most:
        fail(place, tr("{value} is outside {least:g} to {most:g}", value=shown(value), least=least, most=most))
    if least is not None and value < least:
        fail(place, tr("{value} is less than {least:g}", value=shown(value), least=least))


def _proper(word: Any, choices: Collection[Any]) -> Any:
    if word in choices:
        return word
    return next((choice for choice in choices if str(choice).lower() == str(word).strip().lower()), word)


def _choice(value: Any, choices: Collection[Any], place: str) -> Any:
    name = _proper(value, choices)
    if name not in choices:
        hint = did_you_mean(str(value)[:50], [str(choice) for choice in choices])
        fail(place, tr("unknown value {value}; {hint}", value=shown(value), hint=hint))
    return name


def _struct(value: dict[str, Any], kind: types.StructType, place: str) -> dict[str, Any]:
    kinds = {field.encode_name: field.type for field in kind.fields}
    names = [_proper(key, kinds) for key in value]
    for name in names:
        if kind.forbid_unknown_fields and name not in kinds and name != kind.tag_field:
            fail(place, tr("unknown key {key}; {hint}", key=shown(name), hint=_key_hint(name, kinds, place)))
    for field in kind.fields:
        if field.required and field.encode_name not in names:
            close = difflib.get_close_matches(field.encode_name, [name[:50] for name in names if name not in kinds], 1)
            hint = tr("; is {key} a misspelling of it?", key=shown(close[0])) if close else ""
            fail(place, tr("the key {key} is missing", key=shown(field.encode_name)) + hint)
    return _entries(names, value, kinds, place)


def _key_hint(name: str, kinds: dict[str, types.Type], place: str) -> str:
    for section, kind in kinds.items():
        for option in _options(kind):
            if isinstance(option, types.StructType) and name in (field.encode_name for field in option.fields):
                return tr("it belongs inside {section}", section=shown(within(place, section)))
    return did_you_mean(name[:50], list(kinds))


def _entries(names: list[str], value: dict[str, Any], kinds: dict[str, types.Type], place: str) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for name, item in zip(names, value.values(), strict=True):
        if name in entries:
            fail(place, tr("duplicate key {key}", key=shown(name)))
        entries[name] = respelled(item, kinds[name], within(place, shown(name).strip('"'))) if name in kinds else item
    return entries
