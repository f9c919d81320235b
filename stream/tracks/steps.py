"""Resamples a track onto the 10-second grid, and scores each step with the dynamic Bayesian network."""

import math

import numpy as np

from wakeline.models.network.tables import joint_bits, state_of
from wakeline.models.network.variables import MOTION_COUNT, STEP_INDEX, STEP_VARIABLES, WEATHER
from wakeline.models.ship_types import GROUP_OF
from wakeline.stream.compiled import compiled
from wakeline.stream.core.context import Context, Fix, Run
from wakeline.stream.core.state import Track
from wakeline.stream.geometry import compass, wrapped
from wakeline.stream.log.copying import copy_motion, copy_particulars
from wakeline.stream.log.records import Report, Row, Table
from wakeline.stream.output import Step
from wakeline.stream.tracks.minutes import take_minute
from wakeline.stream.tracks.segments import POINT_S, add_point
from wakeline.stream.tracks.summaries import STOPPED_KN, count_step

STEP_S = 10
MAX_GAP_S = 600
STILL_FACTOR = 5  # when steps are thinned, those of a vessel that lies still are thinned this much more
_SPEED, _COURSE = STEP_INDEX["speed"], STEP_INDEX["course"]
_TYPE, _LENGTH, _HOUR, _DAY = (STEP_INDEX[name] for name in ("type", "length", "hour", "day"))
_CLOSE, _LOCAL, _WEATHER = (STEP_INDEX[name] for name in ("close", "local", WEATHER[0]))
_VARIABLES = len(STEP_VARIABLES)


@compiled
def _between(start: float, end: float, share: float) -> float:
    return start if np.isnan(end) else end if np.isnan(start) else start + (end - start) * share


@compiled
def _angle_between(start: float, end: float, share: float) -> float:
    return compass(_between(start, start + wrapped(end - start), share)) if not np.isnan(start) else end


@compiled
def _describe_surroundings(values: Table, track: Track, fix: Report) -> None:
    """These are taken from the later fix for all the steps that lead up to it."""
    group = GROUP_OF[track.ship_type]
    values[_TYPE] = group - 1 if group else np.nan
    values[_LENGTH] = track.length if track.length else np.nan
    values[_HOUR], values[_DAY] = fix.time % 86400 / 3600, (int(fix.time) // 86400 + 3) % 7 >= 5
    values[_CLOSE], values[_LOCAL] = min(2, fix.close_count), fix.local_count
    for index in range(len(WEATHER)):
        values[_WEATHER + index] = fix.weather[index]


@compiled
def _update_states(network: Row, run: Run) -> bool:
    """Moves the network on by a step. False if no state has changed, as is usual for a moored ship."""
    changed = False
    for now in range(MOTION_COUNT):
        before = run.states[MOTION_COUNT + now]
        after = before
        if run.values[MOTION_COUNT + now] != run.values[now]:
            after = state_of(network, now, run.values[MOTION_COUNT + now])
        changed |= run.states[now] != before or after != before
        run.states[now], run.states[MOTION_COUNT + now] = before, after
    return changed


@compiled
def _interval(run: Run, sog: float) -> float:
    return run.step_interval * (STILL_FACTOR if sog < STOPPED_KN else 1)


@compiled
def _give_out(run: Run, steps: Table, track: Track, time: float, bits: float) -> Step:
    step: Step = steps[run.steps]
    run.steps += 1
    track.shown_time = time
    step.mmsi, step.track, step.time, step.status = track.mmsi, track.track, time, track.status
    step.dbn_bits, step.score = bits, track.score if run.learned else np.nan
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
def make_steps(context: Context, track: Track, before: Fix, joined: bool, report: Report) -> None:
    """The steps from the fix before up to the one that the track now holds, unless a silence parts them."""
    run, values, fix = context.run, context.run.values, track
    first = max(math.ceil((before.time if joined else fix.time) / STEP_S), int(track.step_time) // STEP_S + 1)
    last = math.floor(fix.time / STEP_S)
    if first > last:
        return
    _describe_surroundings(values, track, report)
    bits = probability = np.nan
    span, lat_change, lon_change = fix.time - before.time, fix.lat - before.lat, wrapped(fix.lon - before.lon)
    for tick in range(first, last + 1):
        time = float(tick * STEP_S)
        share = (time - before.time) / span if span > 0 else 1.0
        lat = before.lat + lat_change * share
        lon = wrapped(before.lon + lon_change * share)
        sog = _between(before.sog, fix.sog, share)
        cog = _angle_between(before.cog, fix.cog, share)
        heading = _angle_between(before.heading, fix.heading, share)
        follows = time - track.step_time == STEP_S
        acceleration = (np.float32(sog) - track.step[_SPEED]) * (60 / STEP_S) if follows else 0.0
        turn = wrapped(cog - track.step[_COURSE]) * (60 / STEP_S) if follows and sog >= STOPPED_KN else 0.0
        for index, value in enumerate((lat, lon, sog, cog, heading, acceleration, turn)):
            values[index] = track.step[index] if follows else value
            values[MOTION_COUNT + index] = track.step[index] = value
        track.step_time = time
        if run.learned:
            if tick == first:
                for variable in range(_VARIABLES):
                    run.states[variable] = state_of(context.network, variable, values[variable])
            if tick == first or _update_states(context.network, run):
                bits = joint_bits(context.network, context.network_table, run.states, not track.outside)
                probability = math.exp2(-bits)
            track.probability += probability
            track.scored_steps += 1
        count_step(track, report, sog)
        if tick % (POINT_S // STEP_S) == 0:
            add_point(context, track, time, lat, lon)
        if tick % (60 // STEP_S) == 0 and not np.isnan(sog):
            take_minute(context, track, time, lat, lon, sog, cog, report.close_count)
        if time - track.shown_time >= _interval(run, sog):
            step = _give_out(run, context.steps, track, time, bits)
            step.lat, step.lon, step.sog, step.cog, step.heading = lat, lon, sog, cog, heading
