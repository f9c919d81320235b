"""The kinds that radar or satellite detections raise. They have no hooks: `consumers/questions/` finds them."""

import numpy as np

from wakeline.stream.alerts.kinds import Kind
from wakeline.stream.core.behaviour import Behaviour

DETECTION = np.dtype([(name, "f8") for name in ("time", "lat", "lon", "length", "accuracy_m")])  # NaN if unknown
MOST_DETECTIONS = 50_000  # at a time
DARK_VESSEL = Behaviour(
    "dark-vessel",
    Kind(code=50, gravity=8, ranks=False, lifted=False),
    "A [detection](investigating.md#who-is-there-without-ais) matches no vessel, where AIS reception is good",
)
NOT_SEEN = Behaviour(
    "not-seen",
    Kind(code=51, gravity=7, ranks=False, lifted=False),
    "A ship reports a position inside an image's footprint, and nothing was detected there",
)
