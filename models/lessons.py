"""What training learns from: the engine's own features of minutes, segments and tracks."""

from typing import NamedTuple

import numpy as np

from wakeline.models.arrays import Table
from wakeline.models.errors import TooLittleTraffic

MIN_VESSELS = 12
MIN_HOURS_UNDER_WAY = 40
MIN_SEGMENTS = 40


class Lessons(NamedTuple):
    minutes: Table  # in order of vessel, track and time
    segments: Table  # with `mmsi` and `features`
    tracks: Table  # with `mmsi` and `summary`

    def check(self) -> None:
        moving = self.minutes["mmsi"][self.minutes["active"]]
        vessels, hours = len(np.unique(moving)), len(moving) / 60
        if vessels < MIN_VESSELS or hours < MIN_HOURS_UNDER_WAY or len(self.segments) < MIN_SEGMENTS:
            raise TooLittleTraffic(
                f"too little traffic to learn from: {vessels} vessels under way for {hours:.1f} hours in all, "
                f"where {MIN_VESSELS} vessels and {MIN_HOURS_UNDER_WAY} hours are needed"
            )
