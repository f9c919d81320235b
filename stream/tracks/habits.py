"""Compares each minute of a track with the vessel's own past. No model is involved."""

import math

import numpy as np

from wakeline.models.detector import cues
from wakeline.models.detector.cues import UNDER_WAY_KN
from wakeline.stream.compiled import compiled
from wakeline.stream.core.state import LAG_MINUTES, MEMORY_MINUTES, Track
from wakeline.stream.geometry import KNOT, bearing, length_of, velocity, wrapped
from wakeline.stream.log.records import Report, Row, Table

_FORGET_AFTER_S = 3600
_PAST_KEPT = 1 - 1 / 60
_HABIT_KEPT = 1 - 1 / 90
_CALMING_MINUTES = 20
_STEERING_SLACK = 4.0  # degrees of yaw that are no turn
_TURNING_MINUTES = 6
_TIMING_SLACK_S = 30.0  # receivers' clocks put fixes ahead or behind along the track


@compiled
def note_noise(track: Track, fix: Report, east: float, north: float) -> None:
    """How far a fix lies from where the speeds and courses reported at both ends would put it."""
    seconds = fix.time - track.time
    (east_0, north_0), (east_1, north_1) = velocity(track.sog, track.cog), velocity(fix.sog, fix.cog)
    mean_east, mean_north = (east_0 + east_1) / 2, (north_0 + north_1) / 2
    speed = length_of(mean_east, mean_north)
    east, north = east - mean_east * seconds, north - mean_north * seconds
    error = length_of(east, north)
    if speed > 0:
        along = abs(east * mean_east + north * mean_north) / speed
        error = length_of((east * mean_north - north * mean_east) / speed, max(0.0, along - speed * _TIMING_SLACK_S))
    expected = 10 + seconds * (0.02 * speed + 0.5 * length_of(east_1 - east_0, north_1 - north_0))
    track.noise_sum += math.log1p(error / expected)
    track.noise_count += 1


@compiled
def _steerage(knots: float) -> float:
    """Course means little at a crawl."""
    return min(1.0, max(0.0, (knots - 1.5) / 3))


@compiled
def _forget(track: Track) -> None:
    track.minutes = 0
    track.slack = track.noise = track.past_weight = track.past_speed = track.past_squares = 0
    track.past_turning = track.past_noise = track.past_east = track.past_north = 0


@compiled
def _turn(track: Track, minute: Row) -> float:
    if not track.minutes or minute.time - track.minute_time > 60 or np.isnan(minute.cog - track.minute_cog):
        return 0.0
    slowest = min(minute.sog, track.speeds[(track.minutes - 1) % MEMORY_MINUTES])
    wanted = track.slack + wrapped(minute.cog - track.minute_cog) * _steerage(slowest)
    track.slack = min(_STEERING_SLACK, max(-_STEERING_SLACK, wanted))
    return wanted - track.slack


@compiled
def _add_to_past(track: Track, index: int) -> None:
    at, speed = index % MEMORY_MINUTES, track.speeds[index % MEMORY_MINUTES]
    track.past_weight = track.past_weight * _PAST_KEPT + 1
    track.past_speed = track.past_speed * _PAST_KEPT + speed
    track.past_squares = track.past_squares * _PAST_KEPT + speed * speed
    track.past_east = track.past_east * _PAST_KEPT + track.easts[at]
    track.past_north = track.past_north * _PAST_KEPT + track.norths[at]
    track.past_turning = track.past_turning * _PAST_KEPT + track.recent_turning[index % LAG_MINUTES]
    track.past_noise = track.past_noise * _PAST_KEPT + track.recent_noise[index % LAG_MINUTES]


@compiled
def _update_habits(track: Track, minute: Row, restart: bool) -> None:
    """Habits worsen slowly, so that a strange spell cannot become its own excuse."""
    weight, cruise = track.past_weight, minute.cruise
    unsteadiness = math.sqrt(max(0.0, track.past_squares / weight - cruise * cruise)) / (cruise + 2)
    wandering = 1 - length_of(track.past_east, track.past_north) / (track.past_speed + 1e-6)
    now = (
        0.02 + unsteadiness,
        0.05 + track.past_turning / weight,
        0.05 + track.past_noise / weight,
        0.003 + max(0.0, wandering),
    )
    track.habit_weight = 1 if restart else track.habit_weight * _HABIT_KEPT + 1
    for index, level in enumerate(now):
        change = math.log(level) - track.habits[index]
        track.habits[index] += change / (
            min(track.habit_weight, _CALMING_MINUTES) if change < 0 else track.habit_weight
        )
        minute.habits[index] = track.habits[index]
    minute.habits[len(now)], minute.habits[len(now) + 1] = math.log1p(cruise), math.log(weight)


@compiled
def _measure_hour(track: Track, minute: Row) -> None:
    turned = net_turn = sailed = east = north = 0.0
    for at in range(min(track.minutes, MEMORY_MINUTES)):
        turned, net_turn = turned + abs(track.turns[at]), net_turn + track.turns[at]
        sailed, east, north = sailed + track.speeds[at], east + track.easts[at], north + track.norths[at]
    minute.cues[cues.WEAVE] = max(0.0, turned - abs(wrapped(net_turn)))
    could_sail = MEMORY_MINUTES * (max(minute.cruise, minute.sog) + 2)
    minute.cues[cues.WASTE] = max(0.0, sailed - length_of(east, north)) / could_sail


@compiled
def describe_minute(track: Track, minute: Row) -> None:
    """Given a minute's time, speed and course, fills in its cues and habits."""
    if minute.time - track.minute_time > _FORGET_AFTER_S:
        _forget(track)
    index, sog = track.minutes, np.float64(minute.sog)
    at, turn = index % MEMORY_MINUTES, _turn(track, minute)
    east, north = velocity(sog, minute.cog)
    track.speeds[at], track.turns[at], track.easts[at], track.norths[at] = sog, turn, east / KNOT, north / KNOT
    track.minutes, track.minute_time, track.minute_cog = index + 1, minute.time, minute.cog
    if track.noise_count:
        track.noise += (min(track.noise_sum / track.noise_count, 2.5) - track.noise) / 4
        track.noise_sum = track.noise_count = 0
    turning = 0.0
    for earlier in range(max(0, index + 1 - _TURNING_MINUTES), index + 1):
        turning += abs(track.turns[earlier % MEMORY_MINUTES])
    if index >= LAG_MINUTES:
        _add_to_past(track, index - LAG_MINUTES)
    track.recent_turning[index % LAG_MINUTES] = math.log1p(turning / 10) if turning else 0.0
    track.recent_noise[index % LAG_MINUTES] = track.noise
    if index < 3:  # a new track has no past but its start
        _add_to_past(track, index)
    cruise = np.float64(track.past_speed / track.past_weight)
    minute.cruise, minute.fresh, minute.active = cruise, index == 0, max(sog, cruise) > UNDER_WAY_KN
    minute.cues[cues.SLOW], minute.cues[cues.FAST] = (
        max(0, cruise - sog) / (cruise + 2),
        max(0, sog - cruise) / (sog + 2),
    )
    minute.cues[cues.TURN], minute.cues[cues.JITTER] = turning, track.noise
    minute.cues[cues.COURSE] = minute.cues[cues.WEAVE] = minute.cues[cues.WASTE] = 0
    if not minute.active:
        track.habit_weight = 0
        for habit in range(cues.HABITS):
            minute.habits[habit] = 0
    else:
        if not np.isnan(minute.cog):
            change = wrapped(minute.cog - bearing(track.past_east, track.past_north))
            minute.cues[cues.COURSE] = abs(change) * _steerage(min(sog, cruise))
        _measure_hour(track, minute)
        _update_habits(track, minute, minute.fresh or track.habit_weight == 0)
    if sog > UNDER_WAY_KN:
        track.way_minutes += 1
        track.way_speed += sog
        track.way_turning += abs(turn)


@compiled
def describe_traits(track: Track, traits: Table) -> None:
    settled = track.way_minutes >= LAG_MINUTES
    traits[0] = math.log(track.length) if track.length else np.nan
    traits[1] = math.log(track.way_speed / track.way_minutes) if settled else np.nan
    traits[2] = math.log1p(track.way_turning / track.way_minutes) if settled else np.nan
