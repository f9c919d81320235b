"""What the compiled engine works with besides a track and a report: the model, the policy and room for results."""

from typing import NamedTuple

import numpy as np

from wakeline.models.detector.cues import CUE_COUNT
from wakeline.models.network.variables import STEP_VARIABLES
from wakeline.models.places.grid import Places
from wakeline.stream.compiled import compiled
from wakeline.stream.log.records import MOTION, NAME_BYTES, PARTICULARS, Row, Table

RAISED, UPDATED, CLEARED = range(3)
DROP_REASONS = ("late", "wild fix", "coarse fix", "too many tracks on one MMSI")
LATE, WILD, COARSE, CROWDED = range(len(DROP_REASONS))

EVENT = np.dtype(
    [
        ("row", "<i8"),
        ("mmsi", "<u4"),
        ("track", "<i8"),
        ("episode", "<u4"),  # this and `number` count within the track
        ("number", "<u4"),
        *((name, "u1") for name in ("change", "kind", "severity", "reason")),
        ("related", "<u4"),  # a bit for each kind
        ("subject", "<u4"),  # the other vessel, or the zone's rule
        ("time", "<f8"),
        ("since", "<f8"),
        *PARTICULARS,
        *MOTION,
        ("score", "<f4"),
        ("outside", "?"),
        ("facts", "<f4", (4,)),  # each kind's own; see the wording
        *((name, "<f4", (CUE_COUNT,)) for name in ("cues", "normal", "bits")),
        ("place", "<i8"),
        ("step", "<f4", (len(STEP_VARIABLES),)),
    ]
)
FIX = np.dtype([("time", "<f8"), *MOTION])
RUN = np.dtype(
    [
        ("learned", "?"),
        ("keep_minutes", "?"),
        ("step_interval", "<f8"),  # between the steps given out: 0 for all, infinity for none
        ("motion_limit", "<f8"),
        ("segment_limit", "<f8"),
        ("muted", "<u4"),
        ("zones_digest", "<u4"),
        ("row", "<i8"),
        ("now", "<f8"),
        *((name, "<i8") for name in ("steps", "segments", "tracks", "minutes", "events")),  # rows filled
        ("dropped", "<i8", (len(DROP_REASONS),)),
        ("values", "<f4", (len(STEP_VARIABLES),)),  # of the step being made
        ("states", "u1", (len(STEP_VARIABLES),)),
    ]
)


class Context(NamedTuple):
    run: Row
    network: Row
    network_table: Table
    surprise: Row
    surprise_work: Row
    tadfm: Row
    tadfm_work: Row
    types: Row
    places: Places
    minute: Row
    last_fix: Row
    spare: Row  # a track's state
    exempt: Table
    zones: Table
    zone_edges: Table
    steps: Table
    segments: Table
    tracks: Table
    minutes: Table
    events: Table


@compiled
def copy_particulars(target: Row, source: Row) -> None:
    for index in range(NAME_BYTES):
        target.name[index] = source.name[index]
    target.ship_type, target.length, target.width = source.ship_type, source.length, source.width


@compiled
def merge_particulars(target: Row, source: Row) -> None:
    """Takes what is known, and never blanks what was."""
    if source.name[0]:
        for index in range(NAME_BYTES):
            target.name[index] = source.name[index]
    if source.ship_type:
        target.ship_type = source.ship_type
    if source.length:
        target.length = source.length
    if source.width:
        target.width = source.width


@compiled
def copy_motion(target: Row, source: Row) -> None:
    target.lat, target.lon = source.lat, source.lon
    target.sog, target.cog, target.heading = source.sog, source.cog, source.heading
