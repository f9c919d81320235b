"""Units and angles."""

import numpy as np

from wakeline.models.compiled import compiled

METRES_PER_DEGREE = 111_195.0
KNOT = 1852 / 3600  # in metres a second


@compiled
def wrapped(degrees: float) -> float:
    """The same angle, from -180 up to 180."""
    return degrees if -180 <= degrees < 180 else degrees - 360 * np.floor((degrees + 180) / 360)


@compiled
def compass(degrees: float) -> float:
    return degrees if 0 <= degrees < 360 else degrees - 360 * np.floor(degrees / 360)
