"""What training learns from: the engine's own features of minutes, segments and tracks."""

from typing import NamedTuple

import numpy as np

from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.models.errors import TooLittleTraffic
from wakeline.models.places.traffic import Traffic

MIN_VESSELS = 12
MIN_HOURS_UNDER_WAY = 40
MIN_SEGMENTS = 40


def vessel_hours(rows: Table) -> int:
    """The clock hours in which each vessel has a row."""
    return len(np.unique(rows["mmsi"].astype(np.int64) << 24 | (rows["time"] // 3600).astype(np.int64)))


class Fold(NamedTuple):
    """A share of the vessels."""

    minutes: Table
    weights: Table  # 0 at rest
    others: Traffic  # the places as the other vessels use them


class Lessons(NamedTuple):
    minutes: Table  # in order of vessel, track and time
    segments: Table  # with `mmsi` and `features`
    tracks: Table  # with `mmsi` and `summary`

    @property
    def hours(self) -> float:
        """Under way."""
        return np.count_nonzero(self.minutes["sog"] > UNDER_WAY_KN) / 60

    def check(self) -> None:
        vessels, hours = len(np.unique(self.minutes["mmsi"][self.minutes["active"]])), self.hours
        if vessels < MIN_VESSELS or hours < MIN_HOURS_UNDER_WAY or len(self.segments) < MIN_SEGMENTS:
            raise TooLittleTraffic(
                f"too little traffic to learn from: {vessels} vessels under way for {hours:.1f} hours in all, "
                f"where {MIN_VESSELS} vessels and {MIN_HOURS_UNDER_WAY} hours are needed"
            )
