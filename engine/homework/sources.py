"""An answer's file as text. Spreadsheets and NumPy's files are written out, so that one reader serves all."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np
lazy import openpyxl

from engine.errors import InputError
from engine.files.reading import as_text, check_size
from engine.language import tr

_ZIP_MARK, _ARRAY_MARK = b"PK\x03\x04", b"\x93NUMPY"
# A sheet's XML is about this many times as long as its text.
_MARKUP = 10


def text_of(content: bytes, limit: int) -> str:
    """`limit` is the most text that is wanted."""
    if not content.startswith((_ZIP_MARK, _ARRAY_MARK)):
        return as_text(content)
    lines = []
    size = 0
    try:
        for line in _lines_of(content, limit):
            check_size(size := size + len(line) + 1, limit)
            lines.append(line)
    except InputError, ImportError:
        raise
    except Exception as error:  # openpyxl and NumPy raise whatever their parsers meet.
        raise InputError(tr("this file is damaged, or is not .xlsx or .npy; save the table as CSV")) from error
    return "\n".join(lines)


def _lines_of(content: bytes, limit: int) -> Iterator[str]:
    if content.startswith(_ARRAY_MARK):
        yield _array_text(content)
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), _MARKUP * limit)
        if all(name.endswith(".npy") for name in archive.namelist()):
            for name in archive.namelist():
                yield f"{name.removesuffix('.npy')}:\n{_array_text(archive.read(name))}"
        else:
            yield from _sheet_lines(content)


def _array_text(content: bytes) -> str:
    if b"'|O'" in content[:200]:
        raise InputError(tr("this array holds Python objects, which are never loaded; save numbers, or print it"))
    array = np.load(io.BytesIO(content), allow_pickle=False)
    if not array.size:
        return ""
    if array.dtype == np.float32:
        array = array.astype(str).astype(float)  # The digits that it has, and no more.
    return repr((array.astype(int) if array.dtype == bool else array).tolist()).replace("], ", "],\n")


def _sheet_lines(content: bytes) -> Iterator[str]:
    """A line for each row. Where there are several sheets, each has its name above it."""

    with warnings.catch_warnings(action="ignore"):  # It warns of styles that it lacks.
        sheets: list[Any] = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # Programs other than Excel state them wrongly.
        sheets = [sheet for sheet in sheets if any(map(any, sheet.values))] or sheets[:1]
        for sheet in sheets:
            if len(sheets) > 1:
                yield f"{sheet.title}:"
            width = max(map(len, sheet.values), default=0)
            for row in sheet.values:
                yield "\t".join(map(_cell_text, (*row, *[None] * (width - len(row))))) if row else ""


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else " ".join(str(value).split())
