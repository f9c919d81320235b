"""Has the detector judge each minute of a track, and gives it to the behaviours."""

import math

import numpy as np

from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.models.dbn.scoring import conduct_bits
from wakeline.models.detector.classifier import log_odds
from wakeline.models.detector.observing import describe, follow, weigh_conduct
from wakeline.models.detector.verdict import add_minute, alert_level, calm
from wakeline.models.minute import ACTIVE_S, RESTING_SAMPLE_MINUTES, Minute
from wakeline.models.places.traffic import Place, place_row
from wakeline.models.scorer import Scorer
from wakeline.models.sea.surroundings import Sea, surroundings
from wakeline.models.ship_types import Trait
from wakeline.stream.alerts.judging import judge
from wakeline.stream.core import hooks
from wakeline.stream.core.conduct import Rest
from wakeline.stream.core.context import Context, Fix, scorer_of
from wakeline.stream.core.state import PEAK_MINUTES, Track
from wakeline.stream.log.records import Report
from wakeline.stream.tracks.scatter import scattered_legs

_SETTLED_MINUTES = 10


@compiled
def is_overdue(track: Track, time: float) -> bool:
    """Whether the track has no recent minute for its steps to go by."""
    return bool(time - track.memory.history.time > 60 * (RESTING_SAMPLE_MINUTES + 1))


@compiled
def _describe_traits(track: Track, traits: Table) -> None:
    settled = track.way_minutes >= _SETTLED_MINUTES
    traits[Trait.LENGTH] = math.log(track.length) if track.length else np.nan
    traits[Trait.SPEED] = math.log(track.way_speed / track.way_minutes) if settled else np.nan
    traits[Trait.TURNING] = math.log1p(track.way_turning / track.way_minutes) if settled else np.nan


@compiled
def _fill(minute: Minute, sea: Sea, track: Track, at: Fix, report: Report) -> None:
    minute.mmsi, minute.track, minute.ship_type, minute.length = track.mmsi, track.track, track.ship_type, track.length
    minute.time, minute.lat, minute.lon, minute.sog, minute.cog = at.time, at.lat, at.lon, at.sog, at.cog
    minute.size, minute.status, minute.with_tug = track.size, track.status, report.with_tug
    around = surroundings(sea, at.lat, at.lon)
    minute.shore_m, minute.room_m, minute.port_reaches = around.shore_m, around.room_m, around.port_reaches
    minute.at_berth, minute.at_anchor = track.lying.how == Rest.AT_BERTH, track.lying.how == Rest.AT_ANCHOR
    minute.close_count, minute.local_count = report.close_count, report.local_count
    minute.scattered_legs = scattered_legs(track.scatter) if at.sog > UNDER_WAY_KN else 0
    minute.close_pass, track.close_pass = track.close_pass, False
    for index in range(len(minute.weather)):
        minute.weather[index] = report.weather[index]
    _describe_traits(track, minute.traits)


@compiled
def _keep_worst_half_hour(track: Track, bits: float) -> None:
    track.minute_bits[track.judged_minutes % PEAK_MINUTES] = bits
    track.judged_minutes += 1
    total = 0.0
    for index in range(PEAK_MINUTES):
        total += track.minute_bits[index]
    track.dbn_peak_bits = max(track.dbn_peak_bits, total / PEAK_MINUTES)


@compiled
def _judge(context: Context, track: Track, minute: Minute, place: Place, scorer: Scorer) -> None:
    observation, oddness = context.observation, track.oddness
    add_minute(oddness, log_odds(scorer.classifier, context.layers, observation.inputs))
    track.score = alert_level(oddness) / scorer.unit
    _keep_worst_half_hour(track, conduct_bits(scorer.steps, context.step_table, observation.states))
    hooks.on_minute(context, track, minute)
    judge(context, track)


@compiled
def take_minute(context: Context, track: Track, at: Fix, report: Report, interval_s: float) -> bool:
    """True if it was taken, which renews `context.observation`. Most minutes at rest are not."""
    run, memory = context.run, track.memory
    if at.sog > UNDER_WAY_KN and not track.distrusted:
        track.way_time = at.time
    active = at.time - track.way_time <= ACTIVE_S and not track.distrusted
    if not (active or int(at.time) // 60 % RESTING_SAMPLE_MINUTES == 0 or is_overdue(track, at.time)):
        return False
    minute: Minute = context.minutes[run.minutes]
    run.minute, run.minutes = run.minutes, run.minutes + run.keep_minutes
    _fill(minute, context.sea, track, at, report)
    minute.active, minute.interval_s = active, interval_s
    run.place = place_row(context.traffic, minute)
    track.by_starter = run.place == len(context.traffic.keys)
    place, scorer = context.traffic.places[run.place], scorer_of(context, track)
    follow(context.observation, memory, minute, place, scorer.steps)
    if active and at.sog > UNDER_WAY_KN:
        track.way_minutes += 1
        track.way_speed += at.sog
        track.way_turning += abs(memory.history.turn)
    fresh = memory.history.minutes == 1
    if fresh or not active:
        calm(track.oddness)
        track.score = 0
    if run.scoring and (active or fresh):
        weigh_conduct(context.observation, scorer.steps, context.step_table, scorer.usual_conduct_bits)
        describe(context.observation, memory, minute, place, context.traffic)
        if active:
            _judge(context, track, minute, place, scorer)
    return True
