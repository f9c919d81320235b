"""What a vessel is doing, as both activities and behaviours read it. It lasts through a long silence."""

from typing import Annotated

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record, f4, f8, i1, u1, u4

MOVING, SETTLING, AT_BERTH, AT_ANCHOR = range(4)
MAX_VISITS = 8


class Spell(Record):
    """An activity that may be going on."""

    open: bool
    subject: u4  # the other vessel, or the zone; 0 if there is none
    start: f8
    end: f8  # so far
    lat: f8
    lon: f8


class Lying(Record):
    """A stop is watched a window at a time, until it is plain whether the vessel swings."""

    how: u1
    since: f8
    lat: f8
    lon: f8
    arrival_seen: bool
    window_start: f8
    window_lat: f8
    window_lon: f8
    window_heading: f4
    shifted_m: f4
    turned_deg: f4
    steamed: bool
    fast_windows: u1  # in a row, in which it lay as if made fast
    swinging_windows: u1


class Company(Record):
    """The vessel that it is keeping with."""

    partner: u4
    since: f8
    latest: f8  # when both were last known to be together
    lat: f8
    lon: f8
    now: bool  # the last fix showed them together
    coupled: u4  # a vessel that it has travelled with at passage speed, as a tug does with its barge


class Doing(Record):
    open_activities: i1
    lying: Lying
    company: Company
    fishing: bool  # at the speed of it now, and for long enough
    visits: Annotated[Table, Spell, MAX_VISITS]  # to zones
