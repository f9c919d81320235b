"""How likely each guess is, and how far off it tends to be. `learning/guess_weights.py` fits the small network."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

FILE = Path(__file__).with_suffix(".json")
_TAIL = 12.0  # errors follow Student's t, with these degrees of freedom
_USUAL_M, _WIDEST = 150.0, 7.0  # an error is that many metres, times e to a power of at most this


class Spread(NamedTuple):
    """For each guess: the logarithm of its density at its middle, per square metre, and its errors squared."""

    peak: Any
    along: Any
    across: Any

    def log_densities(self, off: Any, arrays: ModuleType = np) -> Any:
        """`off` has metres along each guess's course as the real part, and across it as the imaginary."""
        squares = off.real**2 / self.along + off.imag**2 / self.across
        return self.peak - (_TAIL + 2) / 2 * arrays.log1p(squares / _TAIL)

    def reach_m(self, least: float) -> Any:
        """How far from each guess its density can be over that, or NaN if nowhere."""
        squares = _TAIL * np.expm1((self.peak - np.log(least)) * 2 / (_TAIL + 2))
        return np.sqrt(np.where(squares > 0, squares, np.nan) * np.maximum(self.along, self.across))


@cache
def fitted() -> dict[str, Any]:
    return {name: np.array(values, "f4") for name, values in json.loads(FILE.read_bytes()).items()}


def spread(weights: Mapping[str, Any], signs: Any, blur_m: Any, arrays: ModuleType = np) -> Spread:
    """`blur_m` is each detection's own error. Fitting gives torch for `arrays`."""
    hidden = arrays.tanh(signs @ weights["hidden"] + weights["hidden_bias"])
    said = hidden @ weights["out"] + signs @ weights["direct"] + weights["out_bias"]
    said = said.reshape(len(signs), 3, said.shape[1] // 3)
    odds = said[:, 0] - arrays.amax(said[:, 0], 1)[:, None]
    along, across = (
        blur_m[:, None] ** 2 + (_USUAL_M * arrays.exp(said[:, at].clip(max=_WIDEST))) ** 2 for at in (1, 2)
    )
    area = 2 * np.pi * arrays.sqrt(along * across)
    return Spread(odds - arrays.log(arrays.exp(odds).sum(1)[:, None] * area), along, across)
