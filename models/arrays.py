"""The array types that compiled code works on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = NDArray[Any]  # an array, often a structured one
Row = Any  # one row of a structured array; compiled code gets it by reference


def blank_row(dtype: np.dtype) -> Row:
    return np.zeros(1, dtype)[0]
