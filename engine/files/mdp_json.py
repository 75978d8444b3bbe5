"""The JSON export. `P` can run to gigabytes, so it is written, and checked on opening, a block at a time."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, BinaryIO, NoReturn, TextIO

import msgspec
import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.files.diagnosis import fail
from engine.files.layout import MDP_FORMAT, MDP_VERSION, MdpFile
from engine.files.reading import check_size
from engine.files.transitions import Transitions, ranked
from engine.files.world_file import as_bytes, readable_json, world_to_data
from engine.language import tr

# The most outcomes that compile, with the longest numbers, beside the largest world.
MAX_EXPORT_BYTES = 4_000_000_000
READ_SIZE = 1 << 22

# Inside a JSON string quotes are escaped, so this matches only a key.
P_KEY = re.compile(r'"[Pp]"\s{0,20}:\s{0,20}(?=\[)')
_Row = list[list[tuple[float, float, float, bool]]]


def write_json(table: Transitions, file: BinaryIO, checkpoint: Callable[[float], None]) -> None:
    head = {"format": MDP_FORMAT, "version": MDP_VERSION, **_summary(table)}
    head = {key: value for key, value in head.items() if value is not None}
    file.write(b"{\n")
    for key, value in head.items():
        file.write(b'  "%b": %b,\n' % (key.encode(), msgspec.json.encode(value)))
    world = readable_json(world_to_data(table.mdp.world), "  ")
    file.write(as_bytes(f'  "world": {world},\n  "P": [\n'))
    for states in table.spans():
        checkpoint(states[0] / table.count)
        file.write((b",\n" if states[0] else b"") + rows_text(table, states))
    file.write(b"\n  ]\n}\n")


def _summary(table: Transitions) -> dict[str, Any]:
    world = table.mdp.world
    states: list[Any] = list(zip(*table.positions().T.tolist(), strict=True))
    if table.rows[-1] == table.mdp.space.end:
        states[-1] = None
    allowed = table.allowed()
    taken = [world.items.taken(held) for held in range(world.items.holdings)]
    return {
        "gamma": float(world.gamma),
        "shape": world.shape,
        "actions": tuple(world.rules.actions),
        "states": states,
        "start": table.start().tolist(),
        "terminal": np.flatnonzero(table.is_terminal).tolist(),
        "allowed": None if allowed is None else allowed.tolist(),
        "taken": [taken[held] for held in table.holdings().tolist()] if world.items else None,
    }


def rows_text(table: Transitions, states: Ints) -> bytes:
    """`P[s]` for these states, one on a line."""
    block = table.block(states)
    # What follows an outcome: another of its pair, the next pair, or the next state.
    ends_pair = np.diff(block.pair, append=-1) != 0
    ends_state = ends_pair & (block.pair % table.actions == table.actions - 1)
    joints = (b"],[", b"]],[[", b"]]],\n[[[")
    endings = np.array([flag + joint for joint in joints for flag in (b"false", b"true")])
    ending = endings[2 * (ends_pair.astype(np.int8) + ends_state) + table.is_terminal[block.next]]
    text = joined([spelled(block.probability), spelled(block.next), spelled(block.reward), ending])
    return b"[[[" + text.removesuffix(b",\n[[[")


def joined(columns: list[Array]) -> bytes:
    """Columns of padded text, row by row, without the padding."""
    return np.rec.fromarrays(columns).tobytes().translate(None, b"\0")


def spelled(numbers: Array) -> Array:
    """Each number as text with a comma after it. Each distinct one is formatted once."""
    distinct, which = ranked(numbers)
    text = msgspec.json.encode(distinct.tolist())[1:-1].replace(b",", b", ") + b","
    return np.array(text.split())[which]


def _pieces(stream: TextIO) -> Iterator[tuple[bool, str]]:
    """The text in pieces, each with whether it lies in `P`, which has no quote or brace, and so ends at the first."""
    text = ""
    while not (key := P_KEY.search(text)):
        yield False, text[:-50]
        more = stream.read(READ_SIZE)
        text = text[-50:] + more
        if not more:
            yield False, text
            return
    yield False, text[: key.end()]
    text = text[key.end() :]
    while text and '"' not in text and "}" not in text:
        yield True, text
        text = stream.read(READ_SIZE)
    end = min((text.index(mark) for mark in '"}' if mark in text), default=0)
    if re.match(r'"[^"]*"\s*[,\]]', text[end:]):  # Not the next key, but text in place of a number.
        mismatch("P")
    yield True, text[:end]
    yield False, "[]," if text[end:].startswith('"') else "[]"
    yield False, text[end:]
    while text := stream.read(READ_SIZE):
        yield False, text


def text_without_p(stream: TextIO) -> str:
    """The whole text with any `P` emptied, and its lines still where they were."""
    kept = []
    size = 0
    for in_p, text in _pieces(stream):
        kept.append("\n" * text.count("\n") if in_p else text)
        size += len(kept[-1])
        check_size(size)
    return "".join(kept)


def _written_rows(stream: TextIO) -> Iterator[bytes]:
    """Each `P[s]` of the file, without spaces or its closing brackets. The last item is what follows them."""
    rest = b","  # Each row has one mark before it; the first has the bracket that opens P.
    opened = False
    for in_p, text in _pieces(stream):
        if in_p:
            rest += text.encode(errors="replace").translate(None, b" \t\r\n")
            if not opened:
                rest = rest.replace(b",[", b",", 1)
                opened = True
            *rows, rest = rest.split(b"]]]")
            yield from rows
            if len(rest) > READ_SIZE:  # No state has that many outcomes.
                break
    yield rest


def mismatch(place: str) -> NoReturn:
    cause = tr(
        "this export was edited, and its world no longer matches; export it again, "
        'or save its "world" part as a file and open that'
    )
    fail(place, cause)


def check_json(file: MdpFile, table: Transitions, stream: TextIO, checkpoint: Callable[[float], None]) -> None:
    """Raises InputError unless the export says what its world compiles to, in whatever layout."""
    for key, expected in _summary(table).items():
        found = getattr(file, key)
        if found != expected and not (key == "start" and close(np.array(found), np.array(expected))):
            mismatch(key)
    written = _written_rows(stream)
    for states in table.spans():
        checkpoint(states[0] / table.count)
        ours = (b"," + rows_text(table, states).replace(b"\n", b"")).split(b"]]]")[:-1]
        theirs = list(islice(written, len(ours)))
        if ours != theirs:
            _compare_numbers(states.tolist(), ours, theirs + [b""] * (len(ours) - len(theirs)))
    if list(islice(written, 2)) not in ([b"]"], [b"],"]):
        mismatch("P")


def close(found: Floats, expected: Floats) -> bool:
    """Equal but for the last digits, which other programs drop when they save a file again."""
    return found.shape == expected.shape and np.allclose(found, expected, rtol=1e-9, atol=1e-12)


def _compare_numbers(states: Iterable[int], ours: list[bytes], theirs: list[bytes]) -> None:
    decoder = msgspec.json.Decoder(_Row)
    for state, our_text, their_text in zip(states, ours, theirs, strict=True):
        expected = decoder.decode(our_text[1:] + b"]]]")
        try:
            found = decoder.decode(their_text.removeprefix(b",") + b"]]]")
        except msgspec.MsgspecError:
            mismatch(f"P[{state}]")
        if len(found) != len(expected):
            mismatch(f"P[{state}]")
        for action, (one, other) in enumerate(zip(found, expected, strict=True)):
            if one != other and not close(np.array(sorted(one, key=lambda outcome: outcome[1:3])), np.array(other)):
                mismatch(f"P[{state}][{action}]")
