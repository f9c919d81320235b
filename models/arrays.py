"""The array type that compiled code works on."""

from typing import Any

from numpy.typing import NDArray

Table = NDArray[Any]  # an array, often a structured one
