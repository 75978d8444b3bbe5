"""Opens whatever the user has: a world file, an MDP export or a text map. The content decides, not the name."""

import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, TextIO

from engine.errors import InputError
from engine.files.layout import MDP_FORMAT, MDP_VERSION, WORLD_FORMAT, WORLD_VERSION, MdpFile
from engine.files.maps.legends import Legend
from engine.files.maps.text_map import read_map
from engine.files.mdp_csv import CSV_HEADER
from engine.files.mdp_json import MAX_EXPORT_BYTES, P_KEY, READ_SIZE, check_json, text_without_p
from engine.files.mdp_npz import open_npz
from engine.files.opened import Opened
from engine.files.reading import (
    as_text,
    check_format,
    check_size,
    convert,
    encoding_of,
    file_bytes,
    parse_json,
    reading,
)
from engine.files.transitions import Transitions
from engine.files.typed import MAX_TEXT_BYTES
from engine.files.world_reading import world_from_data, world_from_file
from engine.language import tr
from engine.mdp.compiler import compile_world
from engine.world.actions import proper_name

_ZIP_MARK = b"PK\x03\x04"


def open_file(
    path: Path | str, checkpoint: Callable[[float], None] | None = None, legend: Legend | None = None
) -> Opened:
    """`checkpoint` gets the share done while a big export is checked, and may raise Cancelled.

    `legend` is for a text map.
    """
    path = Path(path)
    checkpoint = checkpoint or (lambda _: None)
    with reading(path), _rereadable(path) as file:
        size = file.seek(0, io.SEEK_END)
        check_size(size, MAX_EXPORT_BYTES)
        file.seek(0)
        beginning = file.read(min(size, READ_SIZE))
        file.seek(0)
        if beginning.startswith(_ZIP_MARK):
            return open_npz(file, path.name, checkpoint)
        text = as_text(beginning)
        if MDP_FORMAT not in text and not P_KEY.search(text):
            check_size(size)
        if is_json(text):
            return _open_json(io.TextIOWrapper(file, encoding_of(beginning), "replace"), checkpoint)
        if text.startswith(CSV_HEADER):
            raise InputError(tr("a CSV export holds no world; open the world file, or a .json or .npz export"))
        check_size(size, MAX_TEXT_BYTES)
        world = read_map(as_text(file.read()), legend).world
        return Opened(replace(world, name=path.stem), is_world_file=False)


def open_text(content: str | bytes) -> Opened:
    text = as_text(content)
    if is_json(text):
        return _open_json(io.StringIO(text), lambda _: None)
    return Opened(read_map(text).world, is_world_file=False)


def _rereadable(path: Path) -> BinaryIO:
    return path.open("rb") if path.is_file() else io.BytesIO(file_bytes(path))


def is_json(text: str) -> bool:
    return text.lstrip().startswith("{") or "gridworld-studio/" in text.lower()


def _open_json(stream: TextIO, checkpoint: Callable[[float], None]) -> Opened:
    with stream:
        data = parse_json(text_without_p(stream))
        if check_format(data, {WORLD_FORMAT: WORLD_VERSION, MDP_FORMAT: MDP_VERSION}) == WORLD_FORMAT:
            return world_from_data(data)
        if "world" in data:
            check_format(data["world"], {WORLD_FORMAT: WORLD_VERSION}, "world")
        file = convert(data, MdpFile)
        del data  # Hundreds of megabytes for the largest worlds.
        opened = world_from_file(file.world, "world")
        file.actions = tuple(proper_name(name, opened.world.rules.actions) for name in file.actions)
        stream.seek(0)
        check_json(file, Transitions(compile_world(opened.world)), stream, checkpoint)
    return replace(opened, is_world_file=False)
