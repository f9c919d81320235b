"""What the compiled engine works with besides a track and a report: the model, the policy and room for results."""

from typing import Annotated, NamedTuple

from wakeline.base.codes import Code
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f8, i8, u4, u8
from wakeline.models.chart.marks import Chart
from wakeline.models.detector.classifier import Layers
from wakeline.models.detector.observing import Observation
from wakeline.models.places.traffic import Traffic
from wakeline.models.routes.forecasting import Forecaster
from wakeline.models.routes.points import Routes
from wakeline.models.scorer import Scorer
from wakeline.models.sea.surroundings import OFFSHORE_M, Sea, surroundings
from wakeline.models.tadfm.scoring import Work
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Motion, Report
from wakeline.stream.routines.matching import Case, RoutineIndex
from wakeline.stream.tracks.changes import Changes
from wakeline.stream.watch_list import Listings
from wakeline.stream.zones.records import Touch, ZoneIndex

DROP_REASONS = ("late", "coarse fix", "aid with a ship's MMSI")


class DropReason(Code):
    LATE = 0
    COARSE = 1
    FALSE_AID = 2


LIMITS = ("tracks on one MMSI", "findings at one report", "open findings", "zone visits", "timed stays")


class EngineLimit(Code):
    TRACKS = 0
    FOUND_AT_ONCE = 1
    OPEN_FINDINGS = 2
    VISITS = 3
    STAYS = 4


# Each with the excuse that it is counted under.
EXCUSED_ACTIVITIES = (("gap", "moored"), ("encounter", "inshore"), ("port-call", "beyond-piers"))


class ExcusedActivity(Code):
    GAP_AT_DOCK = 0
    ENCOUNTER_INSHORE = 1
    CALL_BEYOND_PIERS = 2


MOST_FOUND = 96


class Fix(Motion):
    time: f8


class Leg(Record):
    """The way from the fix before to the one that the track now holds."""

    before: Fix
    joined: bool  # they are near enough in time for steps to be made between them
    seen_sog: f8  # the speed that their positions imply
    aside_m: f8  # how far it ends off the line of the leg before; NaN if that is not known
    touched: i8  # zones
    rival: Fix  # of an older track with the same MMSI, which was heard between them
    rival_fixes: u4  # 0 if there is none
    rival_apart: bool  # neither sailing nor a fault of timing could have brought it here


class Run(Record):
    learned: bool  # the model has an area, as the starter has not
    scoring: bool  # false while lessons are gathered
    keep_minutes: bool
    forecast_interval: f8  # between the outsets given out; infinity for none
    forecast_issued: f8
    step_interval: f8  # between the steps given out: 0 for all, infinity for none
    muted: u8  # a bit for each kind's code
    row: i8
    now: f8
    steps: i8  # this and the next seven count the rows filled
    segments: i8
    tracks: i8
    minutes: i8
    events: i8
    activities: i8
    rivals: i8
    outsets: i8
    found: i8  # and not yet judged
    keeper: i8  # the row that holds the vessel's episodes
    eldest: i8  # and those about its MMSI
    in_doubt: bool  # the report has no position that is believed
    dropped: Annotated[Table, "<i8", len(DROP_REASONS)]
    cut: Annotated[Table, "<i8", len(LIMITS)]
    unrecorded: Annotated[Table, "<i8", len(EXCUSED_ACTIVITIES)]
    minute: i8  # the row of the one being judged
    place: i8  # and its row in the traffic


class Context(NamedTuple):
    run: Run
    report: Report  # the row of the log that is being taken
    leg: Leg
    vessels: Table  # every track's row
    found: Table
    excused: Table  # counts by kind and excuse: of all that held, and of those that held alone
    scorers: Table  # the model's own, and the starter's
    step_table: Table  # both of theirs
    traffic: Traffic
    observation: Observation
    layers: Layers
    tadfm_work: Work
    changes: Changes
    step: Fix  # being made
    chart: Chart
    routes: Routes
    forecaster: Forecaster
    exempt: Table
    zones: ZoneIndex
    touched: Table  # by this leg
    ahead: Fix  # a place that a vessel is heading for
    listings: Listings
    routines: RoutineIndex
    case: Case  # being tried against them
    sea: Sea
    steps: Table
    segments: Table
    tracks: Table
    minutes: Table
    events: Table
    activities: Table
    rivals: Table
    outsets: Table


@compiled
def is_inferred(leg: Leg, touch: Touch) -> bool:
    """She was not heard in the zone, but it lies on the straight way between the two ends of a silence."""
    return not (leg.joined or touch.inside or touch.was_inside)


@compiled
def is_beyond_berths(context: Context, track: Track) -> bool:
    """So far out, vessels that lie still side by side are made fast to each other, and not to a quay."""
    around = surroundings(context.sea, track.lat, track.lon)
    return bool(around.shore_m > OFFSHORE_M and around.port_reaches > 1)


@compiled
def scorer_of(context: Context, track: Track) -> Scorer:
    return context.scorers[int(track.by_starter)]
