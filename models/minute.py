"""One minute of a track: what the engine judges, and what training learns from."""

from typing import Annotated

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record, f4, f8, i8, u1, u2, u4
from wakeline.models.network.variables import WEATHER
from wakeline.models.ship_types import TRAITS

ACTIVE_S = 2700.0  # a vessel is judged for so long after it was last under way
RESTING_SAMPLE_MINUTES = 10  # of the other minutes, one in so many is taken


class Minute(Record):
    mmsi: u4
    track: i8
    time: f8
    lat: f8
    lon: f8
    sog: f4
    cog: f4
    interval_s: f4  # between the fixes on either side
    ship_type: u1
    length: u2
    size: u1  # as it says, or else by its conduct
    shore_m: f4  # these three are its `Surroundings`
    room_m: f4
    port_reaches: f4
    status: u1
    active: bool  # under way, now or lately
    close_pass: bool
    with_tug: bool
    at_berth: bool
    at_anchor: bool
    scattered_legs: u1  # of the last few, those that ended well to one side of the reported course
    close_count: u1
    local_count: u1
    weather: Annotated[Table, "<f4", len(WEATHER)]
    traits: Annotated[Table, "<f4", len(TRAITS)]
