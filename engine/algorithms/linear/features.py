"""The features φ(s) of a cell. Only tiles know what the agent holds: each holding has its own."""

from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

import numpy as np
lazy from scipy import sparse

from engine.algorithms.core.settings import Setting, Settings
from engine.arrays import Floats, Ints, frozen
from engine.errors import InputError
from engine.language import later, tr
from engine.mdp.model import MDP

MOST_NAMED = 121
# Cells times the features that are not 0 in each.
MAX_ENTRIES = 4_000_000

FEATURES = Setting(
    "features",
    later("Features"),
    later("The numbers φ(s) that describe a cell. What is learned in one cell moves all whose features are alike."),
    default="polynomial",
    choices={
        "polynomial": later("polynomial"),
        "fourier": later("Fourier"),
        "tiles": later("tiles"),
        "cell": later("one for each cell"),
    },
    common=True,
    restarts=True,
)
ORDER = Setting(
    "order",
    later("Order"),
    later("A polynomial's degree, the highest Fourier frequency, or a tile's side in cells."),
    default=2,
    low=0,
    high=20,
    common=True,
    restarts=True,
)


class Features(NamedTuple):
    """By cell, or for tiles by state: the features that can be other than 0 there, and their values."""

    which: Ints
    sizes: Floats


class FeatureSet(NamedTuple):
    phi: Features
    size: int
    names: list[str]  # of the first few


def features_of(mdp: MDP, settings: Settings) -> FeatureSet:
    kind = str(settings["features"])
    return _features(mdp.space.shape, mdp.space.layers if kind == "tiles" else 1, kind, int(settings["order"]))


@lru_cache(2)
def _features(shape: tuple[int, int], layers: int, kind: str, order: int) -> FeatureSet:
    height, width = shape
    # A tiling for each way to shift the tiles by whole cells, and one of single cells.
    sides = [order, 1] if kind == "tiles" and order > 1 else [1]
    dense = {"polynomial": (order + 1) * (order + 2) // 2, "fourier": (order + 1) ** 2}.get(kind)
    if (entries := (dense or sum(side**2 for side in sides)) * height * width * layers) > MAX_ENTRIES:
        message = tr("features: they take {count:,} numbers, and the limit is {limit:,}; choose a lower order")
        raise InputError(message.format(count=entries, limit=MAX_ENTRIES))
    rows, columns = np.divmod(np.arange(height * width), width)
    if not dense:
        tilings: list[Ints] = []
        names: list[str] = []
        count = 0
        for side in sides:
            across = width + side - 1
            tilings += [count + (rows + down) * across + columns + right for down, right in np.ndindex(side, side)]
            corners = islice(np.ndindex(height + side - 1, across), MOST_NAMED - len(names))
            names += [f"{side}×{side} ({row + 1}, {column + 1})".removeprefix("1×1 ") for row, column in corners]
            count += (height + side - 1) * across
        which = np.concatenate([np.column_stack(tilings) + layer * count for layer in range(layers)])
        return FeatureSet(Features(frozen(which), frozen(np.ones(which.shape))), count * layers, names)
    x, y = columns / max(width - 1, 1), rows / max(height - 1, 1)
    if kind == "fourier":
        pairs = list(product(range(order + 1), repeat=2))
        sizes = [np.cos(np.pi * (a * x + b * y)) for a, b in pairs]
        names = [f"cos π({a}x+{b}y)" for a, b in pairs]
    else:
        x, y = (2 * x - 1) * (width > 1), (2 * y - 1) * (height > 1)
        pairs = [(degree - b, b) for degree in range(order + 1) for b in range(degree + 1)]
        sizes = [x**a * y**b for a, b in pairs]
        names = [_power("x", a) + _power("y", b) or "1" for a, b in pairs]
    which = np.tile(np.arange(dense), (height * width, 1))
    return FeatureSet(Features(frozen(which), frozen(np.column_stack(sizes))), dense, names[:MOST_NAMED])


def _power(letter: str, exponent: int) -> str:
    raised = str(exponent).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return (letter + raised * (exponent > 1)) * bool(exponent)


def feature_matrix(mdp: MDP, settings: Settings) -> sparse.csr_array:
    """Φ, with the MDP's rows. They are 0 where the agent cannot act."""
    (which, sizes), count, _ = features_of(mdp, settings)
    cells = np.arange(mdp.rows) % len(which)
    bounds = np.arange(mdp.rows + 1) * which.shape[1]
    values = sizes[cells] * mdp.model.can_act[:, None]
    return sparse.csr_array((values.ravel(), which[cells].ravel(), bounds), (mdp.rows, count))


def by_state(mdp: MDP, phi: Features, weights: Floats) -> Floats:
    """Φw, for each row of the weights: [state, row]."""
    by_cell = np.column_stack([np.einsum("ij,ij->i", phi.sizes, each[phi.which]) for each in weights])
    return np.where(mdp.model.can_act[:, None], by_cell[np.arange(mdp.rows) % len(by_cell)], 0.0)


def estimate(w: Floats, phi: Features, s: int) -> float:
    """φ(s)ᵀw"""
    cell = s % len(phi.which)
    total = 0.0
    for place in range(phi.which.shape[1]):
        total += w[phi.which[cell, place]] * phi.sizes[cell, place]
    return total


def nudge(w: Floats, phi: Features, s: int, step: float) -> None:
    """w ← w + step × φ(s)"""
    cell = s % len(phi.which)
    for place in range(phi.which.shape[1]):
        w[phi.which[cell, place]] += step * phi.sizes[cell, place]
