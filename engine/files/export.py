"""Exporting an MDP as JSON or, by the file's suffix, as NumPy arrays or CSV."""

import io
import zlib
from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np

from engine.files.atomic import atomic_write, refuse_overwriting
from engine.files.mdp_csv import csv_rows, write_csv
from engine.files.mdp_json import rows_text, write_json
from engine.files.mdp_npz import COMPRESSION, is_dense, sparse_arrays, write_npz
from engine.files.transitions import Transitions
from engine.files.world_file import as_bytes, world_text
from engine.mdp.compiled import CompiledWorld
from engine.world.edits import Area, copy

_WRITERS = {".json": write_json, ".npz": write_npz, ".csv": write_csv}

# Up to this many states an export is simply made and measured.
_MEASURED_STATES = 200
_ZEROS_SHRINK = 225  # what deflate makes of a long run of zeros
_NONZERO_BYTES = 4  # and of each number that interrupts it

# The bound on sweeps matters at γ = 1, where values may never settle.
_JSON_SNIPPET = """\
import json

with open({name!r}, encoding="utf-8") as file:
    mdp = json.load(file)
P, gamma = mdp["P"], mdp["gamma"]
v = [0.0] * len(P)
for sweep in range(100_000):
    old, v = v, [max(sum(p * (r + gamma * v[t]) for p, t, r, _ in a) for a in s) for s in P]
    if max(abs(x - y) for x, y in zip(v, old)) < 1e-10:
        break
print(v)
"""
_CSV_SNIPPET = """\
import csv

P, gamma = {{}}, {gamma!r}
with open({name!r}, encoding="utf-8") as file:
    for s, _, _, a, p, t, r, *_ in list(csv.reader(file))[1:]:
        P.setdefault(s, {{}}).setdefault(a, []).append((float(p), int(t), float(r)))
v = [0.0] * len(P)
for sweep in range(100_000):
    old, v = v, [max(sum(p * (r + gamma * v[t]) for p, t, r in a) for a in s.values()) for s in P.values()]
    if max(abs(x - y) for x, y in zip(v, old)) < 1e-10:
        break
print(v)
"""
_NPZ_SNIPPET = """\
import numpy as np
{imports}
mdp = np.load({name!r})
R, gamma = mdp["R"], mdp["gamma"]
{load_p}
v = np.zeros(len(R))
for sweep in range(100_000):
    old, v = v, (R + gamma * {future}).max(axis=1)
    if abs(v - old).max() < 1e-10:
        break
print(v)
"""
_DENSE = {"imports": "", "load_p": 'P = mdp["P"]  # P[s, a, next state]', "future": "P @ v"}
_SPARSE = {
    "imports": "from scipy.sparse import csr_array\n",
    "load_p": 'P = csr_array((mdp["P_data"], mdp["P_indices"], mdp["P_indptr"]), (R.size, len(R)))',
    "future": "(P @ v).reshape(R.shape)",
}


def _suffix(name: Path | str) -> str:
    """Any that is not ours means JSON."""
    return next((suffix for suffix in _WRITERS if str(name).lower().endswith(suffix)), ".json")


def export_mdp(
    mdp: CompiledWorld,
    path: Path | str,
    source: Path | str | None = None,
    checkpoint: Callable[[float], None] | None = None,
) -> None:
    """`source` is the file that the world came from. `checkpoint` gets the share done, and may raise Cancelled."""
    refuse_overwriting(path, source)
    with atomic_write(path) as file:
        _WRITERS[_suffix(path)](Transitions(mdp), file, checkpoint or (lambda _: None))


def export_size(mdp: CompiledWorld, suffix: str) -> int:
    """About how many bytes the export takes, judged from a sample of its states."""
    table = Transitions(mdp)
    suffix = _suffix(suffix)
    if table.count <= _MEASURED_STATES:
        file = io.BytesIO()
        _WRITERS[suffix](table, file, lambda _: None)
        return file.tell()

    # Runs of neighbours, spread over the map, as compression depends on neighbours.
    run = min(250, table.count // 8)
    states = (np.linspace(0, table.count - run, 8, dtype=int)[:, None] + np.arange(run)).ravel()
    if suffix == ".csv":
        return len(csv_rows(table, states)) * table.count // len(states)
    rows, columns = mdp.world.shape
    strip = copy(mdp.world, Area(rows // 2, 0, min(rows // 2 + 8, rows), columns))
    world = as_bytes(world_text(strip))
    by_state = [table.positions(states), table.start()[states]]
    if suffix == ".json":
        sample = len(rows_text(table, states)) + len(msgspec.json.encode([array.tolist() for array in by_state]))
        return sample * table.count // len(states) + len(world) * rows // strip.shape[0]

    chances, following, lengths = sparse_arrays(table, states)
    arrays = [*by_state, table.mean_rewards()[states], chances, following, lengths.cumsum(dtype=np.int32)]
    sample = sum(len(zlib.compress(array.tobytes(), COMPRESSION)) for array in arrays)
    nonzero = len(chances) * table.count // len(states)
    dense = 8 * table.count**2 * table.actions // _ZEROS_SHRINK + nonzero * _NONZERO_BYTES if is_dense(table) else 0
    world_size = len(zlib.compress(world, COMPRESSION)) * rows // strip.shape[0]
    return sample * table.count // len(states) + 2 * dense + world_size


def loading_snippet(mdp: CompiledWorld, path: Path | str) -> str:
    """A few lines of Python that, run beside the export, load it and print v*."""
    name = Path(path).name
    if _suffix(path) == ".json":
        return _JSON_SNIPPET.format(name=name)
    if _suffix(path) == ".csv":
        return _CSV_SNIPPET.format(name=name, gamma=float(mdp.world.gamma))
    return _NPZ_SNIPPET.format(name=name, **(_DENSE if is_dense(Transitions(mdp)) else _SPARSE))
