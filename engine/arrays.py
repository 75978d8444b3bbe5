"""Names for the array types that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Array = NDArray[Any]
# One element of a structured array. Kernels read and write its fields as attributes.
Record = Any


def frozen[A: Array](array: A) -> A:
    array.flags.writeable = False
    return array
