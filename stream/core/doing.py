"""What a vessel is doing, as both activities and behaviours read it. It lasts through a long silence."""

from wakeline.base.toolkit.records import Record, f4, f8, i1, u1, u4

MOVING, SETTLING, AT_BERTH, AT_ANCHOR = range(4)
NOT_ADRIFT, SIDEWAYS, ASTERN, OFF_COURSE, NO_STEERAGE = range(5)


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


class Waymark(Record):
    time: f8  # 0 if there is none
    lat: f8
    lon: f8
    heading: f4


class Drifting(Record):
    how: u1
    start: Waymark  # this and the next three are of the present drift
    distance_m: f4
    mean_kn: f4
    off_heading_deg: f4  # NaN if its heading is unknown or wrong
    sliding: Waymark  # since when it has moved sideways
    creeping: Waymark  # and since when it has been too slow to steer
    began: f8  # when it was first adrift after it last steamed
    latest: Waymark
    earlier: Waymark  # where it was last adrift before that
    compass_error: f4  # between heading and course, averaged over its last minutes at passage speed
    compass_s: f4
    passage_time: f8  # of its last fix at passage speed
    passage_cog: f4


class Doing(Record):
    open_activities: i1
    lying: Lying
    company: Company
    fishing: bool  # at the speed of it now, and for long enough. The activity publishes it
