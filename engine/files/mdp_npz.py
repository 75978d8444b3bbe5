"""The NumPy export: arrays in the layouts of QuantEcon and pymdptoolbox. docs/exports.md lists them."""

import tokenize
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO

import numpy as np

from engine.arrays import Array, Ints, as_flags
from engine.errors import InputError
from engine.files import recording_file
from engine.files.foreign import world_of_npz
from engine.files.layout import MDP_FORMAT, MDP_VERSION
from engine.files.mdp_json import MAX_EXPORT_BYTES, close, mismatch
from engine.files.opened import Opened
from engine.files.reading import MAX_FILE_BYTES, check_format, check_size, parse_json
from engine.files.transitions import Transitions
from engine.files.world_file import as_bytes, world_text
from engine.files.world_reading import world_from_data
from engine.language import tr
from engine.mdp.compiler import compile_world

# Numbers in a dense P: 80 MB in memory.
MAX_DENSE = 10_000_000
# These arrays are so regular that the fastest level does nearly as well as the best.
COMPRESSION = 1


def is_dense(table: Transitions) -> bool:
    return table.count**2 * table.actions <= MAX_DENSE


def sparse_arrays(table: Transitions, states: Ints) -> tuple[Array, Array, Array]:
    """For these states: the probabilities, their next states, and how many each pair has."""
    block = table.block(states, by_reward=False)
    return block.probability, block.next.astype(np.int32), np.bincount(block.pair).astype(np.int32)


def _arrays(table: Transitions, checkpoint: Callable[[float], None]) -> Iterator[tuple[str, Array]]:
    world = table.mdp.world
    count = table.count
    actions = table.actions
    yield "gamma", np.array(float(world.gamma))
    yield "shape", np.array(world.shape)
    yield "actions", np.array(world.rules.actions)
    yield "states", table.positions()
    yield "start", table.start()
    yield "terminal", np.flatnonzero(table.is_terminal)
    yield "R", table.mean_rewards()
    if (allowed := table.allowed()) is not None:
        yield "allowed", allowed
    if world.items:
        yield "items", np.array(world.items.positions)
        yield "taken", as_flags(table.holdings(), len(world.items))

    room = len(table.mdp.model.next) + int(table.is_terminal.sum()) * actions
    data = np.empty(room)
    indices = np.empty(room, np.int32)
    bounds = np.zeros(count * actions + 1, np.int32)
    used = 0
    for states in table.spans():
        checkpoint(0.6 * states[0] / count)
        chances, following, lengths = sparse_arrays(table, states)
        data[used : used + len(chances)], indices[used : used + len(chances)] = chances, following
        bounds[states[0] * actions + 1 :][: len(lengths)] = used + lengths.cumsum()
        used += len(chances)
    sparse: dict[str, Array] = {"P_data": data[:used], "P_indices": indices[:used], "P_indptr": bounds}
    for step, named in enumerate(sparse.items()):
        checkpoint(0.6 + step / 8)
        yield named
    if is_dense(table):
        dense = np.zeros((count * actions, count))
        dense[np.repeat(np.arange(count * actions), np.diff(bounds)), indices[:used]] = data[:used]
        yield "P", dense.reshape(count, actions, count)
        yield "P_by_action", dense.reshape(count, actions, count).transpose(1, 0, 2).copy()


def write_npz(table: Transitions, file: BinaryIO, checkpoint: Callable[[float], None]) -> None:
    labels = {"format": MDP_FORMAT, "version": MDP_VERSION, "world": as_bytes(world_text(table.mdp.world))}
    # Not np.savez_compressed, which needs every array at once, is slower, and cannot be cancelled.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=COMPRESSION) as archive:
        for named in (labels.items(), _arrays(table, checkpoint)):
            for name, array in named:
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, np.asarray(array), allow_pickle=False)


def open_npz(file: BinaryIO, name: str, checkpoint: Callable[[float], None]) -> Opened:
    try:
        with np.load(file, allow_pickle=False) as arrays:
            size = sum(member.file_size for member in arrays.zip.infolist())
            check_size(size, MAX_EXPORT_BYTES)
            if "world" not in arrays and "format" not in arrays:
                check_size(size, MAX_FILE_BYTES)
                return Opened(world_of_npz(arrays), is_world_file=False)
            check_size(arrays.zip.getinfo("world.npy").file_size, MAX_FILE_BYTES)
            if arrays["format"].item() == recording_file.FORMAT:
                return recording_file.open_recording(arrays, name)
            check_format({key: arrays[key].item() for key in ("format", "version")}, {MDP_FORMAT: MDP_VERSION})
            world = world_from_data(parse_json(arrays["world"].item()), "world").world
            for key, expected in _arrays(Transitions(compile_world(world)), checkpoint):
                found = arrays[key]
                if not (np.array_equal(found, expected) or (found.dtype.kind == "f" and close(found, expected))):
                    mismatch(key)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(tr("this is not an .npz file of plain arrays, or it is damaged")) from error
    return Opened(world, is_world_file=False)


# All that zipfile and numpy raise for an archive that is not what it claims.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    tokenize.TokenError,
    SyntaxError,
    KeyError,
    ValueError,
    TypeError,
    AttributeError,
    EOFError,
    RuntimeError,
    MemoryError,
)
