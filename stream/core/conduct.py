"""What a vessel is doing, as both activities and behaviours read it. It lasts through a long silence."""

from typing import Annotated

from wakeline.base.codes import Code
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record, f4, f8, i1, u1, u4


class Rest(Code):
    """How a vessel lies."""

    MOVING = 0
    SETTLING = 1
    AT_BERTH = 2
    AT_ANCHOR = 3


class Drift(Code):
    NONE = 0
    SIDEWAYS = 1
    ASTERN = 2
    OFF_COURSE = 3
    NO_STEERAGE = 4


WAITS = ("", "off its port", "where others wait", "as before", "since it was first heard")


class Wait(Code):
    """Why a halt seems to be a wait."""

    NONE = 0
    OFF_PORT = 1
    WITH_OTHERS = 2
    AS_BEFORE = 3
    FIRST_HEARD = 4


WAKE_POINTS = 16


class ActivitySpan(Record):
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
    fast_since: f8  # the start of those windows
    sailed_m: f4  # since it last lay at a berth or at anchor, by both its speeds and its positions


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
    start: Waymark  # this and the next two are of the present drift
    distance_m: f4
    off_heading_deg: f4  # NaN if its heading is unknown or wrong
    sliding: Waymark  # since when it has moved sideways
    creeping: Waymark  # and since when it has been too slow to steer
    compass_error: f4  # between heading and course, averaged over its last minutes at passage speed
    compass_s: f4
    passage_time: f8  # of its last fix at passage speed
    passage_cog: f4


class Passing(Record):
    time: f8  # 0 if there is none
    lat: f8
    lon: f8
    sog: f4
    cog: f4


class Halt(Record):
    """From when it lost its way until it is on passage again, with any short runs between."""

    began: Passing
    before: Passing  # as its voyage's `held` and `cruising` were, if it was seen on passage
    cruising: Passing
    course: f4  # of that passage
    stopped: Passing  # its latest stop
    adrift_s: f8  # in all
    going: Passing  # since when it has been steaming again


class Voyage(Record):
    """Its passage over the last hours, at whatever rate it is heard."""

    knots: f4
    east: f4  # its average heading, as a vector that is shorter the more it has turned
    north: f4
    steamed_s: f8  # since it was last stopped
    held: Passing  # its last fix near that speed
    cruising: Passing  # and at it
    slow: Passing  # its first far below it, until that is borne out
    halt: Halt
    resumed: f8  # when its last halt ended
    shiplike_s: f4  # credit for steaming as a ship does, less that for handling like a boat
    wake: Annotated[Table, "<f4", WAKE_POINTS, 2]  # a ring of latitudes and longitudes, some miles apart
    wake_points: u4


class Conduct(Record):
    voyage: Voyage
    in_gap: bool  # so that its voyage is kept through the silence. The activity publishes it
    waiting: u1  # why its halt seems to be a wait. The activity publishes it
    open_activities: i1
    lying: Lying
    company: Company
    fishing: bool  # at the speed of it now, and for long enough. The activity publishes it
