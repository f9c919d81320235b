"""What the engine gives back for a batch of reports.

A track is named by `mmsi` and `track` together. `score` is Wakeline's own measure: higher is stranger, and 1 is where
a learned alert is raised at the default budget. A score that needs a model is NaN without one.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wakeline.models.detector.cues import CUES, MINUTE
from wakeline.models.network.variables import SUMMARY_VARIABLES
from wakeline.models.tadfm.scoring import SHALLOW
from wakeline.stream.alerts.kinds import KINDS
from wakeline.stream.log.records import MOTION, PARTICULARS, Table

Alert = dict[str, Any]  # a CloudEvent, ready for JSON

REASONS = ("", *CUES, "improbable steps", *KINDS)  # stored state refers to them by position
FIRST_CUE, STEPS_REASON, FIRST_KIND = 1, len(CUES) + 1, len(CUES) + 2

_TRACK_KEY = [("mmsi", "<u4"), ("track", "<i8")]

STEP = np.dtype(
    [
        *_TRACK_KEY,
        ("time", "<f8"),
        *MOTION,
        ("status", "u1"),
        *PARTICULARS,
        ("dbn_bits", "<f4"),
        ("score", "<f4"),
        ("outside", "?"),  # beyond the model's area, so judged on motion alone
        ("sighting", "?"),  # not a step but a fix that made none, for displays
    ]
)
SEGMENT = np.dtype(
    [
        *_TRACK_KEY,
        ("start", "<f8"),
        ("end", "<f8"),
        ("start_lat", "<f8"),
        ("start_lon", "<f8"),
        ("end_lat", "<f8"),
        ("end_lon", "<f8"),
        ("length_m", "<f4"),
        ("cluster", "<i2"),  # -1 is noise; -2 is not scored (no model, or the vessel lay still)
        ("similarity_z", "<f4"),  # the similarity index, in standard deviations from its cluster's mean
        ("anomalous", "?"),
        ("features", "<f4", (SHALLOW,)),  # NaN if the vessel lay still
        ("row", "<i8"),  # of the batch, which brought it about
    ]
)
TRACK = np.dtype(
    [
        *_TRACK_KEY,
        *PARTICULARS,
        ("start", "<f8"),
        ("end", "<f8"),
        ("reports", "<u4"),
        ("steps", "<u4"),
        ("length_m", "<f4"),
        ("dbn_bits", "<f4"),
        ("summary_bits", "<f4"),
        ("tadfm_ratio", "<f4"),
        ("score", "<f4"),
        ("peak_time", "<f8"),  # when the score was highest
        ("reason", "u1"),  # in REASONS: the cue or behaviour behind that peak
        ("outside_share", "<f4"),
        ("summary", "<f4", (len(SUMMARY_VARIABLES),)),
        ("closed", "<f8"),
        ("row", "<i8"),
    ]
)


@dataclass
class Output:
    steps: Table = field(default_factory=lambda: np.empty(0, STEP))
    segments: Table = field(default_factory=lambda: np.empty(0, SEGMENT))  # completed ones
    tracks: Table = field(default_factory=lambda: np.empty(0, TRACK))  # completed ones
    minutes: Table = field(default_factory=lambda: np.empty(0, MINUTE))  # for training and explaining
    alerts: list[Alert] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)  # reports, by reason
