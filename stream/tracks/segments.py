"""Cuts a track at its corners as it grows, and has TAD-FM judge each piece.

The paper's two passes run a fixed distance behind the newest point: one finds each point's open angle, and the other
keeps a point if its angle is under the limit and the sharpest of its neighbourhood.
"""

import math

import numpy as np

from wakeline.base.geometry import METRES_PER_DEGREE, distance, length_of, wrapped
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import Size
from wakeline.models.tadfm import scoring as tadfm
from wakeline.models.tadfm.scoring import POINT_S
from wakeline.stream.core import hooks
from wakeline.stream.core.context import Context, scorer_of
from wakeline.stream.core.state import ANGLE_POINTS, TRAIL_POINTS, Track
from wakeline.stream.output import Segment

OPEN_ANGLE = 135.0
ARM_M = 200.0  # shorter arms find the noise in positions, not turns
ARM_POINTS = 10
NEIGHBOURHOOD = 6
MAX_LEGS = 60
_STRETCH_S = 1200.0
_UNITS_PER_DEGREE, _UNIT_DEGREES = 1e7, 1e-7
_STILL_UNITS = 1200  # within this on both axes, two points are less than an arm apart at any latitude


@compiled
def trail_place(track: Track, point: int) -> tuple[float, float]:
    at = point % TRAIL_POINTS
    return track.trail[at, 0] / _UNITS_PER_DEGREE, track.trail[at, 1] / _UNITS_PER_DEGREE


@compiled
def _leg(track: Track, start: int, end: int, shrink: float) -> tuple[float, float]:
    first, last = np.uint64(start) % np.uint64(TRAIL_POINTS), np.uint64(end) % np.uint64(TRAIL_POINTS)
    north, east = track.trail[last, 0] - track.trail[first, 0], track.trail[last, 1] - track.trail[first, 1]
    return wrapped(east * _UNIT_DEGREES) * (shrink * METRES_PER_DEGREE), north * (_UNIT_DEGREES * METRES_PER_DEGREE)


@compiled
def is_on_trail(track: Track, lat: float, lon: float) -> bool:
    for point in range(max(0, track.points - TRAIL_POINTS), track.points):
        trail_lat, trail_lon = trail_place(track, point)
        if distance(trail_lat, trail_lon, lat, lon) <= ARM_M:
            return True
    return False


@compiled
def _arm(track: Track, point: int, way: int, shrink: float) -> tuple[float, float]:
    for other in range(point + way, min(track.points, max(-1, point + way * (ARM_POINTS + 1))), way):
        east, north = _leg(track, point, other, shrink)
        if east * east + north * north >= ARM_M * ARM_M:
            return east, north
    return 0.0, 0.0


@compiled
def _lay_still(track: Track, point: int) -> bool:
    """A quick way to learn that there is no arm behind a point, as for most points in a harbour."""
    at, farthest = np.uint64(point) % np.uint64(TRAIL_POINTS), 0
    for other in range(max(0, point - ARM_POINTS), point):
        earlier = np.uint64(other) % np.uint64(TRAIL_POINTS)
        farthest = max(
            farthest,
            abs(track.trail[earlier, 0] - track.trail[at, 0]),
            abs(track.trail[earlier, 1] - track.trail[at, 1]),
        )
    return farthest < _STILL_UNITS


@compiled
def _open_angle(track: Track, point: int) -> float:
    if _lay_still(track, point):
        return 180.0
    shrink = math.cos(math.radians(trail_place(track, point)[0]))
    back_east, back_north = _arm(track, point, -1, shrink)
    if back_east or back_north:
        east, north = _arm(track, point, 1, shrink)
        if east or north:
            return abs(
                math.degrees(math.atan2(back_east * north - back_north * east, back_east * east + back_north * north))
            )
    return 180.0


@compiled
def _is_corner(track: Track, point: int) -> bool:
    angle = track.angles[point % ANGLE_POINTS]
    if angle >= OPEN_ANGLE:
        return False
    for other in range(max(0, point - NEIGHBOURHOOD), min(track.points, point + NEIGHBOURHOOD + 1)):
        rival = track.angles[other % ANGLE_POINTS]
        if rival < angle or (rival == angle and other < point):
            return False
    return True


@compiled
def _judge(context: Context, track: Track, segment: Segment) -> None:
    model, work = scorer_of(context, track).tadfm, context.tadfm_work
    tadfm.encode(model, work)
    (cluster, sigmas), remoteness = tadfm.find_cluster(model, work), tadfm.remoteness(model, work, segment.large)
    segment.cluster, segment.similarity_z, segment.remoteness = cluster, sigmas, remoteness
    segment.anomalous = cluster == tadfm.NOISE or sigmas <= -tadfm.SIGMAS
    track.scored_m += segment.length_m
    track.anomalous_m += segment.length_m * segment.anomalous
    track.stretch_remoteness += (remoteness - track.stretch_remoteness) * -math.expm1(
        (segment.start - segment.end) / _STRETCH_S
    )
    track.tadfm_peak = max(track.tadfm_peak, track.stretch_remoteness)
    hooks.on_segment(context, track, segment)


@compiled
def _cut(context: Context, track: Track, end: int) -> None:
    run, work, start = context.run, context.tadfm_work, track.segment_start
    track.segment_start = end
    segment: Segment = context.segments[run.segments]
    run.segments += 1
    segment.mmsi, segment.track, segment.row = track.mmsi, track.track, run.row
    segment.start, segment.end = track.trail_start + start * POINT_S, track.trail_start + end * POINT_S
    segment.start_lat, segment.start_lon = trail_place(track, start)
    segment.end_lat, segment.end_lon = trail_place(track, end)
    shrink, length, reach = math.cos(math.radians(segment.start_lat)), 0.0, 0.0
    for index in range(end - start + 1):
        work.east[index], work.north[index] = _leg(track, start, start + index, shrink)
        reach = max(reach, length_of(work.east[index], work.north[index]))
        if index:
            length += length_of(work.east[index] - work.east[index - 1], work.north[index] - work.north[index - 1])
    segment.length_m, segment.cluster, segment.similarity_z, segment.anomalous = length, tadfm.NOT_SCORED, np.nan, False
    segment.remoteness, segment.large = np.nan, track.size == Size.LARGE
    moved = reach >= ARM_M and end - start >= 3
    if moved:
        tadfm.shallow_features(work, end - start + 1)
    for index in range(tadfm.SHALLOW):
        segment.features[index] = work.features[index] if moved else np.nan
    if moved and run.scoring:
        _judge(context, track, segment)


@compiled
def _advance(track: Track, newest: int) -> int:
    """Runs both passes as if `newest` had just come. Gives the point to cut at, or 0."""
    measured = newest - ARM_POINTS
    if 0 <= measured < track.points:
        track.angles[measured % ANGLE_POINTS] = _open_angle(track, measured)
    settled = measured - NEIGHBOURHOOD
    if settled > 0 and (
        settled - track.segment_start == MAX_LEGS or settled == track.points - 1 or _is_corner(track, settled)
    ):
        return settled
    return 0


@compiled
def add_point(context: Context, track: Track, time: float, lat: float, lon: float) -> None:
    if not track.points:
        track.trail_start = time
    at = track.points % TRAIL_POINTS
    track.trail[at, 0], track.trail[at, 1] = round(lat * _UNITS_PER_DEGREE), round(lon * _UNITS_PER_DEGREE)
    track.points += 1
    cut = _advance(track, track.points - 1)
    if cut:
        _cut(context, track, cut)


@compiled
def end_run(context: Context, track: Track) -> None:
    """No more points will follow on from these."""
    for newest in range(track.points, track.points + ARM_POINTS + NEIGHBOURHOOD):
        cut = _advance(track, newest)
        if cut:
            _cut(context, track, cut)
    track.points = track.segment_start = 0
    track.running = False
