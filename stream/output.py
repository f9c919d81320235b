"""What the engine gives back for a batch of reports.

A track is named by `mmsi` and `track` together. `score` is Wakeline's own measure: higher is stranger, and 1 is where
a learned alert is raised at the default budget.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record, f4, f8, i2, i4, i8, u1, u4
from wakeline.models.minute import Minute
from wakeline.models.routes.guides import Outset
from wakeline.models.summary.variables import SUMMARY_VARIABLES
from wakeline.models.tadfm.scoring import SHALLOW
from wakeline.stream.counts import Counts
from wakeline.stream.log.records import Identity, Motion, Particulars

CloudEvent = dict[str, Any]  # ready for JSON
Alert = CloudEvent


class _OfTrack(Record):
    mmsi: u4
    track: i8


class _Timed(_OfTrack):
    time: f8


class _Status(Record):
    status: u1


class Step(Particulars, _Status, Motion, _Timed):
    dbn_bits: f4
    score: f4
    outside: bool  # beyond the model's area, so judged by the starter
    sighting: bool  # not a step but a fix that made none, for displays
    row: i4  # of the batch, which brought it about


class Segment(_OfTrack):
    start: f8
    end: f8
    start_lat: f8
    start_lon: f8
    end_lat: f8
    end_lon: f8
    length_m: f4
    cluster: i2  # -1 is noise; -2 is not scored (the vessel lay still)
    similarity_z: f4  # the similarity index, in standard deviations from its cluster's mean
    remoteness: f8  # from what vessels of its size were seen to do; NaN if it is not scored
    large: bool
    anomalous: bool
    features: Annotated[Table, "<f4", SHALLOW]  # NaN if the vessel lay still
    row: i8  # of the batch, which brought it about


class Summary(Identity, Particulars, _OfTrack):
    """A finished track."""

    start: f8
    end: f8
    end_lat: f4
    end_lon: f4
    craft: u1
    reports: u4
    steps: u4
    length_m: f4
    dbn_bits: f4
    summary_bits: f4
    tadfm_ratio: f4
    dbn_peak_bits: f4
    tadfm_peak: f4
    score: f4
    learned_score: f4  # leaving out the rules
    peak_time: f8  # when the score was highest
    reason: u1  # the code of the change or behaviour behind that peak; the registry of behaviours names it
    outside_share: f4
    summary: Annotated[Table, "<f4", len(SUMMARY_VARIABLES)]
    closed: f8
    row: i8


class Rival(Motion, _Timed):
    """A fix that is not on its vessel's main track."""

    doubt: u1  # one of DOUBTS
    row: i8


STEP, SEGMENT, TRACK = Step.dtype, Segment.dtype, Summary.dtype


@dataclass
class Output(Counts):
    steps: Table = field(default_factory=lambda: np.empty(0, STEP))
    segments: Table = field(default_factory=lambda: np.empty(0, SEGMENT))  # completed ones
    tracks: Table = field(default_factory=lambda: np.empty(0, TRACK))  # completed ones
    minutes: Table = field(default_factory=lambda: np.empty(0, Minute.dtype))  # for training and explaining
    rivals: Table = field(default_factory=lambda: np.empty(0, Rival.dtype))
    outsets: Table = field(default_factory=lambda: np.empty(0, Outset.dtype))  # of forecasts, if they are asked for
    alerts: list[Alert] = field(default_factory=list)
    activities: list[CloudEvent] = field(default_factory=list)
