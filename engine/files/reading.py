"""Bytes -> text -> JSON -> a msgspec type, with one-line errors that name the place and the cause."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import chardet
import msgspec

from engine.errors import CodeError, InputError
from engine.files.atomic import cause_of
from engine.files.diagnosis import Flaw, respelled, shown, within
from engine.language import later, tr

MAX_FILE_BYTES = 512_000_000
# Lists and objects. Each takes twenty times the memory of its text, so the size limit alone is no guard.
MAX_CONTAINERS = 6_000_000
MAX_NESTING = 32
_BYTES_SNIFFED = 1_000_000
# Unicode, and what Notepad and Excel write in China and in the West.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "cp1252")
NOT_TEXT = later("this is not text; save a spreadsheet as CSV, or copy its cells and paste them")
FENCE = re.compile(r"(?m)^[ \t]*+(?:```++|~~~++(?=\w|\s*$))[^`\n]*+$")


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
    except CodeError:
        raise
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def check_size(size: int, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise InputError(tr("the file is larger than the limit of {limit:,} MB", limit=limit // 1_000_000))


def check_containers(json_text: str) -> None:
    if json_text.count("[") + json_text.count("{") > MAX_CONTAINERS:
        raise InputError(tr("the file holds more than {limit:,} lists and objects", limit=MAX_CONTAINERS))


def file_bytes(path: Path | str, limit: int = MAX_FILE_BYTES) -> bytes:
    """The file's content. Call it inside `reading`."""
    size = Path(path).stat().st_size
    check_size(size, limit)
    with Path(path).open("rb") as file:
        content = file.read(size or limit + 1)  # A pipe has no size.
    check_size(len(content), limit)
    return content


def encoding_of(content: bytes) -> str:
    """Every reader asks here. Given the choice of all encodings, chardet takes a few Chinese words for Thai."""
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    if found["encoding"] is None:
        raise InputError(tr(NOT_TEXT))
    # The content may be only the start of a file.
    return found["encoding"].replace("ascii", "utf-8")


def as_text(content: bytes | str) -> str:
    text = content if isinstance(content, str) else content.decode(encoding_of(content), "replace")
    return text.removeprefix("\ufeff")


def read_json[T](content: bytes | str, kind: type[T], format: str | None = None, version: int = 1) -> T:
    """JSON as `kind`. With `format`, the content must be of that format, and no newer than `version`."""
    data = parse_json(content)
    if format is not None:
        check_format(data, {format: version})
    return convert(data, kind)


def read_json_file[T](path: Path | str, kind: type[T], format: str | None = None, version: int = 1) -> T:
    with reading(path):
        return read_json(file_bytes(path), kind, format, version)


def parse_json(content: bytes | str) -> Any:
    """Plain data. A repeated key or a NaN becomes a Flaw, which `convert` reports with its place."""
    text = _unfenced(as_text(content))
    check_size(len(text))
    check_containers(text)
    try:
        return json.loads(text, object_pairs_hook=_object, parse_constant=_constant)
    except json.JSONDecodeError as error:
        place = tr("line {line}, column {column}", line=error.lineno, column=error.colno)
        raise InputError(f"{place}: {_syntax_fault(text, error)}") from error
    except RecursionError as error:
        raise InputError(tr("the file is nested more than {limit} levels deep", limit=MAX_NESTING)) from error
    except ValueError as error:
        raise InputError(tr("the file holds a number with thousands of digits")) from error


def _unfenced(text: str) -> str:
    """What Markdown's code fences hold, on the lines where it was."""
    parts = FENCE.split(text) if "```" in text or "~~~" in text else [text]
    if len(parts) < 3:
        return "".join(parts)
    return "".join(part if index % 2 and "{" in part else "\n" * part.count("\n") for index, part in enumerate(parts))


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
        beginning = file.read(_BYTES_SNIFFED)
    try:
        return bool(re.search(rf'"format"\s*:\s*"{name}"', as_text(beginning).replace("\\/", "/"), re.IGNORECASE))
    except InputError:  # It is not text.
        return False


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


def convert[T](data: Any, kind: type[T], place: str = "") -> T:
    """Plain data as `kind`, forgiving the letter case of keys and of names. `place` is where the data lies."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError, UnicodeError:
        data = respelled(data, msgspec.inspect.type_info(kind), place)
    try:
        return msgspec.convert(data, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from error
