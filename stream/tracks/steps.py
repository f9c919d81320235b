"""Resamples a track onto the 10-second grid, and scores each step with the dynamic Bayesian network."""

import math

import numpy as np

from wakeline.base.geometry import compass, wrapped
from wakeline.base.seamanship import STILL_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import is_ship
from wakeline.models.dbn.scoring import describe_step
from wakeline.models.dbn.variables import STEPWISE
from wakeline.models.detector.observing import Observation, take_situation
from wakeline.models.network.tables import Layout, joint_bits, state_of
from wakeline.models.tadfm.scoring import POINT_S
from wakeline.stream.core.context import Context, Fix, Run, scorer_of
from wakeline.stream.core.state import Track
from wakeline.stream.log.copying import copy_motion, copy_particulars
from wakeline.stream.log.records import MAX_GAP_S, Craft, Report
from wakeline.stream.output import Step
from wakeline.stream.tracks.checking import is_erratic
from wakeline.stream.tracks.minutes import is_overdue, take_minute
from wakeline.stream.tracks.samples import believe_speed, forget_motion, is_too_fast
from wakeline.stream.tracks.scatter import note_scatter
from wakeline.stream.tracks.segments import add_point
from wakeline.stream.tracks.summaries import count_step

STEP_S = 10
MAX_MINUTES_GAP_S = 2100  # across a longer silence than MAX_GAP_S there are no steps, but minutes are still judged
STILL_FACTOR = 5  # when steps are thinned, those of a vessel that lies still are thinned this much more
_STEPWISE = len(STEPWISE)
_STEPS_A_MINUTE = 60 // STEP_S


@compiled
def _between(start: float, end: float, share: float) -> float:
    return start if np.isnan(end) else end if np.isnan(start) else start + (end - start) * share


@compiled
def _angle_between(start: float, end: float, share: float) -> float:
    return compass(_between(start, start + wrapped(end - start), share)) if not np.isnan(start) else end


@compiled
def _interpolate_place(at: Fix, before: Fix, fix: Track, share: float) -> None:
    at.lat = before.lat + (fix.lat - before.lat) * share
    at.lon = wrapped(before.lon + wrapped(fix.lon - before.lon) * share)


@compiled
def _update_states(layout: Layout, observation: Observation, at: Fix) -> bool:
    """Moves the network on by a step. False if no state has changed, as is usual."""
    describe_step(observation.situation, at.sog, at.cog)
    changed = False
    for variable in range(_STEPWISE):
        state = state_of(layout, variable, observation.values[variable])
        changed |= state != observation.states[variable]
        observation.states[variable] = state
    return changed


@compiled
def _interval(run: Run, sog: float) -> float:
    return run.step_interval * (STILL_FACTOR if sog < STILL_KN else 1)


@compiled
def _give_out(run: Run, steps: Table, track: Track, time: float, bits: float) -> Step:
    step: Step = steps[run.steps]
    run.steps += 1
    track.shown_time = time
    step.mmsi, step.track, step.time, step.status = track.mmsi, track.track, time, track.status
    step.dbn_bits, step.score, step.row = bits, track.score, run.row
    step.outside, step.sighting = track.outside, False
    copy_particulars(step, track)
    return step


@compiled
def give_sighting(run: Run, steps: Table, track: Track) -> None:
    """Displays should show a vessel even while it makes no steps."""
    if 0 < _interval(run, track.sog) <= track.time - track.shown_time - STEP_S:
        step = _give_out(run, steps, track, track.time, np.nan)
        copy_motion(step, track)
        step.sighting = True


@compiled
def _doubt(context: Context, track: Track, report: Report) -> None:
    """Motion that is known to be false, or not a vessel's, is not judged, and is no part of the vessel's past."""
    is_false = is_ship(track) and (is_too_fast(track, context.leg) or is_erratic(track))
    distrusted = report.doubtful or report.craft != Craft.SHIP or is_false
    if track.distrusted and not distrusted:
        forget_motion(track)
    track.distrusted = distrusted


@compiled
def make_steps(context: Context, track: Track, report: Report) -> None:
    """The steps and minutes from the fix before up to the one that the track now holds, unless a silence parts them."""
    run, observation, before, at = context.run, context.observation, context.leg.before, context.step
    interval_s = track.time - before.time if track.reports > 1 else np.inf
    joined, follows = interval_s <= MAX_GAP_S, interval_s <= MAX_MINUTES_GAP_S
    _doubt(context, track, report)
    before_kn, knots = believe_speed(track, context.leg, report, follows)
    if joined and track.measured and not (track.distrusted or track.course_doubted):
        note_scatter(track, context.leg)
    if knots > track.top_speed:
        track.top_speed = knots
    first = max(math.ceil((before.time if follows else track.time) / STEP_S), int(track.step_time) // STEP_S + 1)
    bits = probability = np.nan
    for tick in range(first, math.floor(track.time / STEP_S) + 1):
        time = float(tick * STEP_S)
        stepping, minute = joined or time == track.time, tick % _STEPS_A_MINUTE == 0
        if not (stepping or minute):
            continue
        share = (time - before.time) / (track.time - before.time) if track.time > before.time else 1.0
        at.sog, at.cog = _between(before_kn, knots, share), _angle_between(before.cog, track.cog, share)
        _interpolate_place(at, before, track, share)
        track.step_time, renewed = time, False
        if (minute or is_overdue(track, time)) and not np.isnan(at.sog):
            at.time = tick // _STEPS_A_MINUTE * 60
            renewed = take_minute(context, track, at, report, interval_s if follows else 0.0)
        if not stepping:
            continue
        if run.scoring and not is_overdue(track, time):
            layout = scorer_of(context, track).steps
            if np.isnan(bits) and not renewed:
                take_situation(observation, track.memory, layout)
            if _update_states(layout, observation, at) or renewed or np.isnan(bits):
                bits = joint_bits(layout, context.step_table, observation.states)
                probability = math.exp2(-bits)
            track.probability += probability
            track.scored_steps += 1
        count_step(track, report, at.sog)
        if tick % (POINT_S // STEP_S) == 0:
            add_point(context, track, time, at.lat, at.lon)
        if time - track.shown_time >= _interval(run, at.sog):
            at.heading = _angle_between(before.heading, track.heading, share)
            copy_motion(_give_out(run, context.steps, track, time, bits), at)
