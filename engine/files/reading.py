"""Bytes -> text -> JSON -> a msgspec type, with one-line errors that name the place and the cause."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from engine.errors import InputError
from engine.files.atomic import cause_of
from engine.files.diagnosis import Flaw, respelled, shown, within
from engine.language import tr

MAX_FILE_BYTES = 512_000_000
# Lists and objects. Each takes twenty times the memory of its text, so the size limit alone is no guard.
MAX_CONTAINERS = 6_000_000
MAX_NESTING = 32
_BYTES_SNIFFED = 1_000_000

T = TypeVar("T")


class _Header(msgspec.Struct):
    format: str
    version: int


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Puts the file's name before every InputError of the block, and turns the system's refusals into one."""
    try:
        yield
    except OSError as error:
        raise InputError(tr("{path}: cannot be read: {cause}", path=path, cause=cause_of(error))) from error
    except UnicodeError as error:
        raise InputError(tr("{path}: this is not UTF-8 or UTF-16 text; save it as UTF-8", path=path)) from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def check_size(size: int, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise InputError(tr("the file is larger than the limit of {limit:,} MB", limit=limit // 1_000_000))


def file_bytes(path: Path | str, limit: int = MAX_FILE_BYTES) -> bytes:
    """The file's content. Call it inside `reading`."""
    size = Path(path).stat().st_size
    check_size(size, limit)
    with Path(path).open("rb") as file:
        content = file.read(size or limit + 1)  # A pipe has no size.
    check_size(len(content), limit)
    return content


def as_text(content: bytes | str, errors: str = "strict") -> str:
    if isinstance(content, str):
        return content.removeprefix("\ufeff")
    return content.decode(json.detect_encoding(content), errors)


def read_json(content: bytes | str, kind: type[T], format: str | None = None, version: int = 1) -> T:
    """JSON as `kind`. With `format`, the content must be of that format, and no newer than `version`."""
    data = parse_json(content)
    if format is not None:
        check_format(data, {format: version})
    return convert(data, kind)


def read_json_file(path: Path | str, kind: type[T], format: str | None = None, version: int = 1) -> T:
    with reading(path):
        return read_json(file_bytes(path), kind, format, version)


def parse_json(content: bytes | str) -> Any:
    """Plain data. A repeated key or a NaN becomes a Flaw, which `convert` reports with its place."""
    try:
        text = as_text(content)
    except UnicodeError as error:
        raise InputError(tr("this is not UTF-8 or UTF-16 text; save it as UTF-8")) from error
    check_size(len(text))
    if text.count("[") + text.count("{") > MAX_CONTAINERS:
        raise InputError(tr("the file holds more than {limit:,} lists and objects", limit=MAX_CONTAINERS))
    try:
        return json.loads(text, object_pairs_hook=_object, parse_constant=_constant)
    except json.JSONDecodeError as error:
        place = tr("line {line}, column {column}", line=error.lineno, column=error.colno)
        raise InputError(f"{place}: {_syntax_fault(text, error)}") from error
    except RecursionError as error:
        raise InputError(tr("the file is nested more than {limit} levels deep", limit=MAX_NESTING)) from error
    except ValueError as error:
        raise InputError(tr("the file holds a number with thousands of digits")) from error


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any] | Flaw:
    found = dict(pairs)
    if len(found) == len(pairs):
        return found
    repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
    return Flaw(tr("duplicate key {key}", key=shown(repeated)))


def _constant(name: str) -> Flaw:
    return Flaw(tr("{value} is not a finite number", value=name))


def _syntax_fault(text: str, error: json.JSONDecodeError) -> str:
    rest = text[error.pos : error.pos + 200].strip()
    if not text.strip():
        return tr("the file is empty")
    if error.msg == "Extra data":
        return tr("more text follows the end of the JSON: {found}", found=shown(rest))
    if error.pos >= len(text.rstrip()) or not text.rstrip().endswith(("}", "]")):
        return tr("the JSON stops before its end: the file may be cut off")
    if rest.startswith(("}", "]", ",")) and (text[: error.pos].rstrip().endswith(",") or "trailing" in error.msg):
        return tr("JSON allows no comma after the last item")
    if rest.startswith(tuple("'“”‘’")):
        return tr("JSON needs straight double quotes")
    if rest.startswith(("//", "/*", "#")):
        return tr("JSON allows no comments")
    if rest.startswith(("True", "False", "None")):
        return tr("JSON spells these true, false and null")
    if error.msg.startswith("Expecting ','"):
        return tr("a comma or a closing bracket is missing before {found}", found=shown(rest))
    return tr("this is not valid JSON: {found}", found=shown(rest))


def declares_format(path: Path, name: str) -> bool:
    """Judged by the start of the file, so that one with faults is still reported as what it was meant to be."""
    if not path.is_file():
        return False
    with reading(path), path.open("rb") as file:
        beginning = as_text(file.read(_BYTES_SNIFFED), "ignore").replace("\\/", "/")
    return re.search(rf'"format"\s*:\s*"{name}"', beginning, re.IGNORECASE) is not None


def check_format(data: Any, newest: dict[str, int], place: str = "") -> str:
    """Which of the formats the data has. It comes before all else, as a newer version may have keys that we lack."""
    header = convert(data, _Header, place)
    name = header.format.lower()
    if name not in newest:
        message = tr("expected {expected}, found {found}", expected=" / ".join(newest), found=shown(header.format))
        raise InputError(f"{within(place, 'format')}: {message}")
    if header.version > newest[name]:
        message = tr(
            "{found} is newer than this program reads ({newest}); update Gridworld Studio",
            found=shown(header.version),
            newest=newest[name],
        )
        raise InputError(f"{within(place, 'version')}: {message}")
    if header.version < 1:
        raise InputError(f"{within(place, 'version')}: {tr('versions start at 1')}")
    return name


def convert(data: Any, kind: type[T], place: str = "") -> T:
    """Plain data as `kind`, forgiving the letter case of keys and of names. `place` is where the data lies."""
    try:
        return msgspec.convert(data, kind)
    except (msgspec.ValidationError, UnicodeError):
        data = respelled(data, msgspec.inspect.type_info(kind), place)
    try:
        return msgspec.convert(data, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from error
