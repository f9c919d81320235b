"""The running totals of a track, and the summary made from them when it ends."""

import math

import numpy as np

from wakeline.base.geometry import distance
from wakeline.base.seamanship import STILL_KN, UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import GROUP_OF
from wakeline.stream.core.context import Context, Fix
from wakeline.stream.core.state import PEAK_MINUTES, Track
from wakeline.stream.log.copying import copy_identity, copy_particulars
from wakeline.stream.log.records import Motion, Report
from wakeline.stream.output import Summary

_WANDER_M = 500.0  # how far a ship at anchor may wander and still be stopped
_LEAST_STOP_S = 300


@compiled
def count_step(track: Track, fix: Report, sog: float) -> None:
    track.steps += 1
    track.outside_steps += track.outside
    track.close_steps += fix.close_count > 0
    track.local_sum += fix.local_count
    if not np.isnan(sog):
        track.speed_sum += sog
        track.speed_squares += sog * sog
        track.stopped_steps += sog < STILL_KN


@compiled
def _end_stop(track: Track, time: float) -> None:
    lasted = time - track.stopped_since
    if track.stopped_since and lasted >= _LEAST_STOP_S:
        track.stops += 1
        if lasted > track.longest_stop_s:
            track.longest_stop_s, track.main_stop_lat, track.main_stop_lon = (
                lasted,
                track.stopped_lat,
                track.stopped_lon,
            )
    track.stopped_since = 0


@compiled
def has_moved_off(track: Track, fix: Motion) -> bool:
    away_m = distance(track.stopped_lat, track.stopped_lon, fix.lat, fix.lon)
    return bool(away_m > _WANDER_M or (fix.sog >= UNDER_WAY_KN and away_m > _WANDER_M / 10))


@compiled
def count_fix(track: Track, before: Fix, moved_m: float) -> None:
    if track.stopped_since and has_moved_off(track, track):
        _end_stop(track, before.time)
    if not track.stopped_since and track.sog < STILL_KN:
        track.stopped_since, track.stopped_lat, track.stopped_lon = track.time, track.lat, track.lon
    if not (track.sog < STILL_KN and before.sog < STILL_KN) or moved_m > _WANDER_M:
        track.length_m += moved_m


@compiled
def give_summary(context: Context, track: Track) -> None:
    run = context.run
    out: Summary = context.tracks[run.tracks]
    run.tracks += 1
    _end_stop(track, track.time)
    copy_particulars(out, track)
    copy_identity(out, track)
    out.craft = track.craft
    out.mmsi, out.track, out.start, out.end = track.mmsi, track.track, track.start, track.time
    out.reports, out.steps, out.length_m, out.row, out.closed = (
        track.reports,
        track.steps,
        track.length_m,
        run.row,
        run.now,
    )
    out.end_lat, out.end_lon = track.lat, track.lon
    steps = track.steps if track.steps else np.nan
    out.dbn_bits = -math.log2(track.probability / track.scored_steps) if track.scored_steps else np.nan
    out.summary_bits = np.nan
    out.tadfm_ratio = track.anomalous_m / track.scored_m if track.scored_m else 0.0
    out.dbn_peak_bits = track.dbn_peak_bits if track.judged_minutes >= PEAK_MINUTES else np.nan
    out.tadfm_peak = track.tadfm_peak
    out.score, out.peak_time, out.reason = track.peak, track.peak_time if track.peak else np.nan, track.reason
    out.learned_score = track.learned_peak
    out.outside_share = track.outside_steps / track.steps if track.steps else track.outside
    mean, group = track.speed_sum / steps, GROUP_OF[track.ship_type]
    direct_m = distance(track.start_lat, track.start_lon, track.lat, track.lon)
    for index, value in enumerate(
        (
            (track.time - track.start) / 3600,
            track.start_lat,
            track.start_lon,
            track.lat,
            track.lon,
            mean,
            np.float64(track.top_speed),
            math.sqrt(max(0.0, track.speed_squares / steps - mean * mean)),
            np.float64(track.stops),
            track.stopped_steps / steps,
            track.main_stop_lat if track.stops else np.nan,
            track.main_stop_lon if track.stops else np.nan,
            min(1.0, direct_m / track.length_m) if track.length_m > _WANDER_M else np.nan,
            np.float64(track.way_turning) / track.way_minutes if track.way_minutes else np.nan,
            track.close_steps / steps,
            track.local_sum / steps,
            group - 1.0 if group else np.nan,
            np.float64(track.length) if track.length else np.nan,
            np.nan,  # the class comes from the others
        )
    ):
        out.summary[index] = value
