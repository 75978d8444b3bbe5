"""A recording as an .npz of plain arrays. docs/own-code.md lists them."""

import zipfile
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from engine.algorithms.catalogue import admit
from engine.algorithms.own.playback import playback
from engine.algorithms.own.recording import CHANGE, OUTCOME, RECORDED_MOVE, Recording
from engine.arrays import Array
from engine.errors import InputError
from engine.files.atomic import atomic_write
from engine.files.opened import Opened, SavedRun
from engine.files.reading import check_format, parse_json
from engine.files.world_reading import world_from_data
from engine.language import tr
from engine.mdp.compiled import CompiledWorld
from engine.mdp.compiler import compile_world

FORMAT = "gridworld-studio/recording"
VERSION = 1
MAX_STEPS = 10_000_000
MAX_CHANGES = 30_000_000


def write_recording(path: Path, recording: Recording, world: bytes) -> None:
    """One that is still growing is not compressed, so that it can be written often."""
    arrays = {"format": FORMAT, "version": VERSION, "world": world}
    arrays |= {each.name: getattr(recording, each.name) for each in fields(recording)}
    method = zipfile.ZIP_DEFLATED if recording.is_finished else zipfile.ZIP_STORED
    with atomic_write(path) as file, zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, np.asarray(array), allow_pickle=False)


def open_recording(arrays: Mapping[str, Array], label: str) -> Opened:
    check_format({key: arrays[key].item() for key in ("format", "version")}, {FORMAT: VERSION})
    world = world_from_data(parse_json(arrays["world"].item()), "world").world
    stored: dict[str, Any] = {each.name: arrays[each.name] for each in fields(Recording)}
    recording = Recording(**{name: array if array.ndim else array.item() for name, array in stored.items()})
    mdp = compile_world(world)
    if not _is_sound(recording, mdp):
        raise InputError(tr("this recording is damaged: its arrays do not fit its world"))
    rows = mdp.states[: len(recording.first_table)]
    if recording.is_of_sweeps:
        predicts = bool(len(recording.policy)) or (mdp.has_given_policy and not recording.holds_q)
    else:
        predicts = bool(len(recording.policy)) or not recording.holds_q
    guest = admit(playback(label, recording, mdp, rows, lambda other: other.world.acts_as(world), predicts))
    return Opened(world, SavedRun(guest.name), is_world_file=False, playback=guest)


def _is_sound(recording: Recording, mdp: CompiledWorld) -> bool:
    table, changes, moves, outcomes = recording.first_table, recording.changes, recording.moves, recording.outcomes
    states, actions = len(table), mdp.model.actions
    kinds = table.dtype, changes.dtype, moves.dtype, outcomes.dtype, recording.policy.dtype, recording.masks.dtype
    if kinds != (np.dtype(float), CHANGE, RECORDED_MOVE, OUTCOME, np.dtype(float), np.dtype(bool)):
        return False
    ranges = [(changes["entry"], table.size), (changes["step"], recording.steps)]
    for each in (moves, outcomes):
        ranges += [(each["s"], states), (each["a"], actions), (each["s_next"], states)]
    return (
        len(mdp.states) - 1 <= states <= len(mdp.states)
        and table.shape[1:] in ((), (actions,))
        and {recording.policy.shape, recording.masks.shape} <= {(0,), (states, actions)}
        and recording.steps in range(MAX_STEPS + 1)
        and len(moves) == (0 if recording.is_of_sweeps else recording.steps)
        and all(each.ndim == 1 and ((each >= 0) & (each < stop)).all() for each, stop in ranges)
        and bool((np.diff(recording.change_steps) >= 0).all())
    )
