"""What the compiled engine works with besides a track and a report: the model, the policy and room for results."""

from typing import Annotated, NamedTuple

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f8, i8, u4, u8
from wakeline.models.chart.marks import Chart
from wakeline.models.detector.classifier import Layers
from wakeline.models.detector.observing import Observation
from wakeline.models.places.traffic import Traffic
from wakeline.models.scorer import Scorer
from wakeline.models.tadfm.scoring import Work
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import Motion
from wakeline.stream.tracks.changes import Changes
from wakeline.stream.watch_list import Listings
from wakeline.stream.zones.records import ZoneIndex

DROP_REASONS = ("late", "wild fix", "coarse fix", "too many tracks on one MMSI", "mistimed fix", "displaced fix")
LATE, WILD, COARSE, CROWDED, MISTIMED, DISPLACED = range(len(DROP_REASONS))


class Fix(Motion):
    time: f8


class Leg(Record):
    """The way from the fix before to the one that the track now holds."""

    before: Fix
    joined: bool  # they are near enough in time for steps to be made between them
    seen_sog: f8  # the speed that their positions imply
    touched: i8  # zones
    rival: Fix  # of an older track with the same MMSI, which was heard between them
    rival_fixes: u4  # 0 if there is none
    rival_apart: bool  # neither sailing nor a fault of timing could have brought it here
    told_elsewhere: bool  # another track with the same MMSI has an alert about that identity


class Run(Record):
    learned: bool  # the model has an area, as the starter has not
    scoring: bool  # false while lessons are gathered
    keep_minutes: bool
    step_interval: f8  # between the steps given out: 0 for all, infinity for none
    muted: u8  # a bit for each kind's code
    row: i8
    now: f8
    steps: i8  # this and the next five count the rows filled
    segments: i8
    tracks: i8
    minutes: i8
    events: i8
    activities: i8
    dropped: Annotated[Table, "<i8", len(DROP_REASONS)]
    place: i8  # the row of the minute being judged, in the traffic


class Context(NamedTuple):
    run: Run
    leg: Leg
    scorers: Table  # the model's own, and the starter's
    step_table: Table  # both of theirs
    traffic: Traffic
    observation: Observation
    layers: Layers
    tadfm_work: Work
    changes: Changes
    step: Fix  # being made
    chart: Chart
    exempt: Table
    zones: ZoneIndex
    touched: Table  # by this leg
    ahead: Fix  # a place that a vessel is heading for
    listings: Listings
    ports: Table
    steps: Table
    segments: Table
    tracks: Table
    minutes: Table
    events: Table
    activities: Table


@compiled
def scorer_of(context: Context, track: Track) -> Scorer:
    return context.scorers[int(track.by_starter)]
