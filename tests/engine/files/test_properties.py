"""Whatever a reader is given, it ends in a result or in one clear line."""

import json
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.errors import InputError
from engine.files.number_grid import number_grid
from engine.files.opening import open_file, open_text
from engine.files.world_file import world_text
from engine.limits import MAX_REWARD
from engine.world.rules import MOVES
from tests.engine.files.test_reading import FIXTURES

seeded = settings(max_examples=250, derandomize=True, deadline=None, database=None)

_words = st.sampled_from([*MOVES, "UP", "^^", "S.G", "", "from", "to", "P", "map", "rules", "leave", "\ud800"])
_values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 4) | st.integers() | st.floats() | _words | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(_words, inner, max_size=3),
    max_leaves=6,
)
_pieces = [
    *"SG.#XHCFfs,;|&\t \n\n\r\"'[]{}-019e%ß²，",
    "nan",
    "inf",
    "1,000",
    "np.float64(",
    ")",
    "b'",
    "标题",
    "sep=;",
]
_typed = st.lists(st.sampled_from(_pieces), max_size=25).map("".join) | st.text()


@contextmanager
def result_or_one_line():
    try:
        yield
    except InputError as error:
        assert len(str(error).splitlines()) == 1 and len(str(error)) < 500


def check_sound(world):
    assert open_text(world_text(world)).world == world
    if world.is_state.any():
        assert np.isfinite(engine.compile(world).model.reward).all()


def places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list) and key != "P":
            yield from places(data[key])


@pytest.mark.parametrize("name", ["world-v1.json", "mdp-v1.json"])
@seeded
@given(place=st.integers(0, 10_000), value=_values, remove=st.booleans())
def test_any_value_in_any_place(name, place, value, remove):
    data = json.loads((FIXTURES / name).read_bytes())
    found = list(places(data))
    holder, key = found[place % len(found)]
    if remove and place % 2:
        del holder[key]
    else:
        holder[key] = value
    with result_or_one_line():
        check_sound(open_text(json.dumps(data)).world)


@pytest.mark.parametrize("name", ["world-v1.json", "mdp-v1.json", "mdp-v1.npz"])
def test_damaged_bytes(tmp_path, name):
    original, random = (FIXTURES / name).read_bytes(), np.random.default_rng(0)
    for _ in range(300):
        content, at = bytearray(original), random.integers(len(original))
        content[at : at + random.choice([0, 1, 1, 1, 9])] = random.choice([b"", b"]", b'"', b"7", random.bytes(1)])
        (tmp_path / name).write_bytes(content)
        with result_or_one_line():
            check_sound(open_file(tmp_path / name).world)


@seeded
@given(_typed)
def test_any_text_as_a_map(text):
    with result_or_one_line():
        check_sound(open_text(text).world)


@seeded
@given(_typed)
def test_any_text_as_a_grid_of_numbers(text):
    with result_or_one_line():
        grid = number_grid(text)
        assert grid.ndim == 2 and np.nanmax(abs(grid)) <= MAX_REWARD
