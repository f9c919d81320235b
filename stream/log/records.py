"""The log that the engine reads: one row for each report, tick or end mark. Unknown numbers are NaN."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.seamanship import NO_STATUS
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record, f4, f8, u1, u2, u4
from wakeline.models.network.variables import WEATHER as WEATHER

REPORT_VERSION = 3


class RowKind(Code):
    POSITION = 0
    BEACON = 1  # a distress beacon; status 14 means that it is active
    SILENCE = 2  # the vessel has not been heard for SILENT_AFTER_S; the row lies where it should be by now
    TICK = 3  # the feed's clock has reached `time`; goes to every partition
    END = 4  # the feed is over; goes to every partition
    INTERFERENCE = 5  # `nearest` is one of several ships whose positions are false or lost; `mmsi` is the first of them
    APPROACH = 6  # `nearest` will soon pass close; one of the two has just been heard, and both are reckoned on
    UNPLACED = 7  # a report with no position, of a vessel whose status tells of trouble, or last did
    AID = 8  # an aid to navigation
    # Safety texts, held as `texts.py` says:
    MAYDAY = 9  # the sender's own call of distress
    CANCELLATION = 10  # its withdrawal
    REMARK = 11  # any other


TEXTS = RowKind.MAYDAY, RowKind.CANCELLATION, RowKind.REMARK


# What a transmitter is, as far as its number, its name and its speed tell.
class Craft(Code):
    SHIP = 0  # any vessel in its own right
    GEAR = 1  # a net buoy or another floating marker
    CARRIED = 2  # a handheld radio, or a ship's own boat
    AIRCRAFT = 3


LONG_RANGE, STALE = 1, 2  # message 27, which is good to 0.1 minute only; and one whose position may be hours old

NAME_BYTES, CALL_SIGN_BYTES, DESTINATION_BYTES = 48, 7, 20
CLOSE_M, LOCAL_M, WITNESS_M = 500.0, 2000.0, 15_000.0
PASSING_M, PASSING_S = 300.0, 180.0  # a close pass, by judgement: a ship's length or so, and too soon to turn her
LOOK_OUT_S = 360.0  # how far ahead large ships by themselves are watched: they need that to turn and pass clear
ALONGSIDE_M = 150.0  # between the aerials of a ship and a vessel that lies beside her
TOGETHER_KN = 6.0  # by judgement: the most at which ships work cargo alongside each other
SILENT_AFTER_S = 1800.0
UPDATE_EVERY_S = 60.0  # by judgement: what goes on growing is told no more often
JUMP_SETTLES_S = 180.0  # time enough for other ships to jump too, which would make it interference
LAST_MINUTES = 10
ESTABLISHED_FIXES = 3  # fewer may be corrupt reports, and no vessel or track at all
MAX_GAP_S = 600  # two fixes that are farther apart in time are not joined by a leg
LEAST_DISPLACED = 3  # ships that must jump together for it to be interference


class Particulars(Record):
    name: Annotated[Any, f"S{NAME_BYTES}"]  # UTF-8, and empty if unknown; to compiled code, an array of bytes
    ship_type: u1  # the AIS code; 0 if unknown
    length: u2  # metres; 0 if unknown
    width: u2
    bow: u2  # metres from the aerial to the stem, and to the port side. Both are 0 if that is unknown
    port: u1


class Identity(Record):
    imo: u4  # 0 if unknown, or if its check digit is wrong
    call_sign: Annotated[Any, f"S{CALL_SIGN_BYTES}"]  # held as a name is
    draught: f4  # metres; 0 if unknown
    destination: Annotated[Any, f"S{DESTINATION_BYTES}"]
    eta: u4  # as message 5 packs its month, day, hour and minute; 0 if unknown


class Motion(Record):
    lat: f8
    lon: f8
    sog: f4  # knots
    cog: f4  # degrees true
    heading: f4


class Mark(Record):
    """Of an aid to navigation."""

    aid_type: u1  # the AIS code; 0 if unknown
    is_virtual: bool
    off_position: bool


class Neighbour(Particulars):
    """Always a `SHIP`."""

    mmsi: u4  # 0 if there is none
    imo: u4
    east: f4  # metres from the reporting vessel, to where its last course and speed have taken it
    north: f4
    sog: f4
    cog: f4
    heading: f4 = np.nan
    status: u1 = NO_STATUS
    age_s: f4  # of its last fix
    keeps_station: bool  # the two are under way together, within CLOSE_M
    with_tug: bool
    doubtful: bool  # its position is
    carries: bool  # what concerns the two is told under it. Settled only for one that is slow and within CLOSE_M
    was_heard: bool  # of an approach: it is this one's fix that has just come


class Coverage(Record):
    """Of the ships within WITNESS_M of a place, during a vessel's silence."""

    witnesses: u1  # heard throughout
    witness_m: f4  # to the nearest of them
    all_round: bool  # no half of the horizon is without one
    onward: bool  # one lies forward of the vessel's beam
    lost: u1  # fell silent at the same time
    lost_m: f4
    patchy: u1  # heard now and then
    vanished: bool  # one that was making way fell silent in the hours before, and still is
    quiet_m: f4  # to the nearest that lay still, and had fallen silent in the hours before


class Reception(Record):
    behind: Coverage  # where the vessel was last heard
    ahead: Coverage  # where it should be by now
    passers: u1  # ships under way that have lately been heard steadily where it should be
    minutes_heard: u1  # of its LAST_MINUTES
    was_steady: bool  # it had been heard steadily for as long as it has been silent
    receiver_up: bool  # the receiver that last heard it has heard others throughout


class Report(Mark, Identity, Particulars, Motion):
    kind: u1
    feed: u4  # whose clock the row runs on
    time: f8  # seconds since 1970, UTC
    known: f8  # the feed's clock when the row was logged; later than `time` for a late report
    mmsi: u4
    status: u1
    coarse: u1  # 0, LONG_RANGE or STALE
    doubtful: bool  # the report marks its own position as manual, dead reckoning or inoperative;
    # of a tick or an end mark, the feed has not been heard, and this machine's clock has kept the time
    displaced: bool  # its position is false: ships are gathered there, or another receiver has it elsewhere
    interfered: bool  # others near it have lately jumped or lost their fix with it
    craft: u1  # SHIP, GEAR, CARRIED or AIRCRAFT
    with_tug: bool  # it has been keeping station with a tug or towing vessel, which is still close
    close_count: u1  # other ships within CLOSE_M
    close_under_way: u1  # of those, the ones over 2 kn that do not keep station with it
    local_count: u1  # other ships within LOCAL_M
    nearest: Neighbour  # within LOCAL_M; a slow one is remembered for an hour
    close_pass: bool  # it is steaming, and another will pass within PASSING_M in PASSING_S
    reception: Reception  # of a silence
    jump_m: f4  # of interference; NaN if the ship has lost its fix
    displaced_ships: u2  # by that interference, so far
    weather: Annotated[Table, "<f4", len(WEATHER)]


REPORT = Report.dtype


def end_marks(feeds: Sequence[int], time: float = 0.0) -> Table:
    marks = np.zeros(len(feeds), REPORT)
    marks["kind"], marks["feed"], marks["time"], marks["known"] = RowKind.END, feeds, time, time
    return marks
