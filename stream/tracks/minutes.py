"""Each minute: weighs the track's cues, adds them to its evidence, and raises what has become unusual."""

import numpy as np

from wakeline.models.detector import surprise
from wakeline.models.detector.cues import CROWD, CUE_COUNT, OWN_CUES, RESTING_SAMPLE_MINUTES, UNDER_WAY_KN, read_minute
from wakeline.models.detector.surprise import FAMILIES, FAMILY_OF, MOTION_STEPS, SPANS
from wakeline.models.model import EPISODE_HOLD_S
from wakeline.models.network.tables import variable_bits
from wakeline.models.places.grid import place_row
from wakeline.models.ship_types import GROUP_OF, better_type, is_large
from wakeline.stream.alerts.episodes import find, note_peak, prolong, state_facts
from wakeline.stream.alerts.kinds import FALSE_TYPE, UNUSUAL_MOTION, WARNING
from wakeline.stream.compiled import compiled
from wakeline.stream.core.context import Context
from wakeline.stream.log.records import Row
from wakeline.stream.output import FIRST_CUE, STEPS_REASON
from wakeline.stream.tracks.habits import describe_minute, describe_traits

_LASTING_SHARE = 0.7  # of a track's rank; many ships do something odd for a few minutes, and few for an hour
_TYPE_CHECK_MINUTES = 10
_FALSE_TYPE_HOLD_S = 6 * 3600.0


@compiled
def _reason(work: Row, family: int, outside: bool) -> int:
    reason, most = STEPS_REASON, -1.0
    for cue in range(OWN_CUES if outside else CUE_COUNT):
        if FAMILY_OF[cue] == family and work.bits[cue] > most:
            reason, most = FIRST_CUE + cue, work.bits[cue]
    return reason


@compiled
def _raise_motion(context: Context, track: Row, minute: Row, place: int, reason: int) -> None:
    work = context.surprise_work
    row = find(context, track, UNUSUAL_MOTION, WARNING, track.odd_since, EPISODE_HOLD_S, 0)
    if row < 0:
        return
    state_facts(context, row, minute.sog, minute.cog, minute.cruise, 0.0)
    event = context.events[row]
    event.place, event.reason = place, reason
    for cue in range(CUE_COUNT):
        event.cues[cue], event.bits[cue] = work.cues[cue], work.bits[cue]
        event.normal[cue] = surprise.normal_limit(context.surprise, work, cue)
    for variable in range(len(event.step)):
        event.step[variable] = context.run.values[variable]


@compiled
def _judge_motion(context: Context, track: Row, minute: Row) -> None:
    run, model, work = context.run, context.surprise, context.surprise_work
    place = place_row(context.places.keys, minute.lat, minute.lon, is_large(minute.ship_type, minute.length))
    read_minute(minute, context.places.values[place], work.cues, work.context)
    surprise.weigh_cues(model, work)
    step_bits = -model.usual_step_bits
    for variable in MOTION_STEPS:
        step_bits += variable_bits(context.network, context.network_table, run.states, variable)
    surprise.add_evidence(work.bits, step_bits, track.outside, track.evidence)
    score, lasting, family = surprise.fuse(track.evidence, model.unit)
    if track.score < run.motion_limit / 4:
        track.odd_since = minute.time
    track.score = score
    reason = _reason(work, family, track.outside)
    note_peak(track, _LASTING_SHARE * lasting + (1 - _LASTING_SHARE) * score, minute.time, reason)
    if score >= run.motion_limit:
        _raise_motion(context, track, minute, place, reason)
    elif score >= run.motion_limit / 2:
        prolong(run, track, UNUSUAL_MOTION, EPISODE_HOLD_S)


@compiled
def _judge_type(context: Context, track: Row, minute: Row) -> None:
    describe_traits(track, minute.traits)
    group, bits = better_type(context.types, GROUP_OF[track.ship_type], minute.traits)
    if bits >= context.types.limit_bits:
        row = find(context, track, FALSE_TYPE, WARNING, track.start, _FALSE_TYPE_HOLD_S, 0)
        state_facts(context, row, group, bits, context.types.limit_bits, float(np.exp(minute.traits[1])))


@compiled
def take_minute(
    context: Context, track: Row, time: float, lat: float, lon: float, sog: float, cog: float, close: int
) -> None:
    run = context.run
    minute = context.minutes[run.minutes] if run.keep_minutes else context.minute
    minute.mmsi, minute.track, minute.ship_type, minute.length = track.mmsi, track.track, track.ship_type, track.length
    minute.time, minute.lat, minute.lon, minute.sog, minute.cog = time, lat, lon, sog, cog
    minute.close_pass, track.close_pass = track.close_pass, False
    describe_minute(track, minute)
    minute.cues[CROWD] = close if sog > UNDER_WAY_KN else 0
    if minute.fresh:
        for span in range(SPANS):
            for family in range(len(FAMILIES)):
                track.evidence[span, family] = 0
    if run.keep_minutes and (minute.active or (track.minutes - 1) % RESTING_SAMPLE_MINUTES == 0):
        for variable in range(len(minute.step)):
            minute.step[variable] = run.values[variable]
        describe_traits(track, minute.traits)
        run.minutes += 1
    if not (minute.active and run.learned):
        track.score = 0
        return
    _judge_motion(context, track, minute)
    if sog > UNDER_WAY_KN and track.way_minutes % _TYPE_CHECK_MINUTES == 0:
        _judge_type(context, track, minute)
