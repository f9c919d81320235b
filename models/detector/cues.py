"""A minute of a track as cues, which grow as it gets stranger, and the context in which they are judged."""

import math

import numpy as np

from wakeline.models.arrays import Row, Table
from wakeline.models.compiled import compiled
from wakeline.models.network.variables import STEP_VARIABLES
from wakeline.models.places import grid as places
from wakeline.models.ship_types import GROUP_OF, GROUPS, TRAITS

# Each cue's name, and the least and greatest of the levels at which it is judged.
CUES = {
    "slower than before": (0.03, 0.85),
    "faster than before": (0.03, 0.85),
    "turning": (5, 400),
    "off its earlier course": (5, 170),
    "weaving": (10, 900),
    "wasted distance": (0.005, 0.8),
    "position noise": (0.15, 2),
    "close company": (0.5, 12),
    "across the traffic": (1, 7.5),
    "slower than others here": (0.2, 7),
    "faster than others here": (0.2, 5),
}
SLOW, FAST, TURN, COURSE, WEAVE, WASTE, JITTER, CROWD, LANE, LANE_SLOW, LANE_FAST = range(len(CUES))
CUE_COUNT, OWN_CUES = len(CUES), LANE
HABITS = 6
CONTEXT = len(GROUPS) + 2 + HABITS + 11
UNDER_WAY_KN = 2.0

MINUTE = np.dtype(
    [
        ("mmsi", "<u4"),
        ("track", "<i8"),
        ("time", "<f8"),
        ("lat", "<f8"),
        ("lon", "<f8"),
        ("sog", "<f4"),
        ("cog", "<f4"),
        ("cruise", "<f4"),  # its own earlier speed
        ("ship_type", "u1"),
        ("length", "<u2"),
        ("active", "?"),  # under way, now or lately; other minutes have no cues
        ("fresh", "?"),  # the first of its history
        ("close_pass", "?"),
        ("cues", "<f4", (OWN_CUES,)),
        ("habits", "<f4", (HABITS,)),
        ("traits", "<f4", (len(TRAITS),)),
        ("step", "<f4", (len(STEP_VARIABLES),)),
    ]
)
RESTING_SAMPLE_MINUTES = 10  # of the minutes that are not active, training keeps one in so many


@compiled
def direction_share(place: Table, cog: float) -> float:
    sector = cog / 360 * places.DIRECTIONS
    first = int(sector)
    total = 1e-9
    for direction in range(places.DIRECTIONS):
        total += place[places.HEADED + direction]
    before, after = (
        place[places.HEADED + first % places.DIRECTIONS],
        place[places.HEADED + (first + 1) % places.DIRECTIONS],
    )
    return (before + (sector - first) * (after - before)) / total


@compiled
def read_minute(minute: Row, place: Table, cues: Table, context: Table) -> None:
    for cue in range(OWN_CUES):
        cues[cue] = minute.cues[cue]
    spread = math.sqrt(max(0.0, place[places.SPEED_SQUARED] - place[places.SPEED] ** 2) + 0.01)
    excess = (math.log1p(minute.sog) - place[places.SPEED]) / spread
    cues[LANE_SLOW], cues[LANE_FAST] = max(0.0, -excess - 1), max(0.0, excess - 1)
    cues[LANE] = 0
    if minute.sog > UNDER_WAY_KN and not np.isnan(minute.cog):
        cues[LANE] = max(0.0, -math.log2(direction_share(place, minute.cog) + 0.002) - 1)
    for group in range(len(GROUPS)):
        context[group] = GROUP_OF[minute.ship_type] == group
    at = len(GROUPS)
    context[at], context[at + 1] = math.log1p(minute.length) / 2, minute.length == 0
    for habit in range(HABITS):
        context[at + 2 + habit] = minute.habits[habit]
    at += 2 + HABITS
    total = squares = 1e-9
    for direction in range(places.DIRECTIONS):
        total += place[places.HEADED + direction]
        squares += place[places.HEADED + direction] ** 2
    context[at] = math.log1p(place[places.AREA_VESSELS])
    context[at + 1], context[at + 2] = place[places.SPEED], math.log(spread)
    for index in range(3):
        context[at + 3 + index] = math.log(place[places.STOPPED + index] + 0.01)
    context[at + 6], context[at + 7] = place[places.TURN], place[places.COURSE]
    context[at + 8] = math.log(place[places.JITTER] + 0.02)
    context[at + 10] = math.log(place[places.CROWD] + 0.02)
    context[at + 9] = math.log(total * total / squares)
