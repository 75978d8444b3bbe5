"""Names for the array types that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Array = NDArray[Any]
# One element of an array of `record_type`. Its fields can be read and written as attributes.
Record = Any


def record_type(**fields: DTypeLike) -> np.dtype[Any]:
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def frozen[A: Array](array: A) -> A:
    array.flags.writeable = False
    return array


def as_bits(rows: Mask) -> Array:
    """Each row of up to 64 flags as one number."""
    bits: Array = rows @ (np.uint64(1) << np.arange(rows.shape[-1], dtype=np.uint64))
    return bits


def as_flags(bits: Array, count: int) -> Mask:
    octets = np.ascontiguousarray(bits, "<u8").reshape(*bits.shape, 1).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=count, bitorder="little").view(np.bool_)
