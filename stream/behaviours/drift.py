"""A ship that moves as one without power does: sideways or, if its heading is not known, too slowly to steer."""

import numpy as np

from wakeline.base.geometry import KNOT, bearing, length_of, offset, wrapped
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record, f4, f8
from wakeline.models.ship_types import is_large
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.episodes import evidence_getter, note_finding, prolong
from wakeline.stream.alerts.kinds import INFO, WARNING, Event, Kind
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.behaviours.waters import is_ship, is_trusted, others_stop_here
from wakeline.stream.core.behaviour import Behaviour, Reset, Setting
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import RESTRICTED, Report

KIND = Kind(code=3, story=kinds.MOTION, most_rank=1.0)  # ships often drift for innocent reasons
_FASTEST_KN, _SLOWEST_KN = 5.0, 0.25
_COURSE_KN, _COURSE_M = 1.0, 60.0  # below this speed a reported course is noise, and the track made good is used
_SIDEWAYS_DEGREES, _LEAST_S, _LEAST_M = 45.0, 600.0, 500.0
_STEADY_DEGREES, _SWING_M = 30.0, 1200.0  # at anchor, a ship moves sideways only as it turns, and no farther than this
_STEERAGE_KN, _BLIND_S, _BLIND_M = 2.0, 1200.0, 800.0
_PASSAGE_KN, _COMPASS_DEGREES = 6.0, 20.0
_LEAST_COMPASS_S, _COMPASS_S = 240.0, 1200.0  # a ship also slides for a minute or two as it is put hard over
_LONGEST_GAP_S = 3600.0
_LATELY_S, _WAITING_S = 3 * 3600.0, 12 * 3600.0


class Drifting(Record):
    since: f8
    lat: f8
    lon: f8
    heading: f4
    compass_error: f4  # between heading and course, averaged over its last minutes at passage speed
    compass_s: f4
    passage_time: f8  # of its last fix at passage speed
    passage_cog: f4
    warned_time: f8  # when it was last found drifting, after a warning


class Drifted(Record):
    since: f8
    distance_m: f4
    off_heading_deg: f4  # NaN if its heading is unknown or wrong


_evidence = evidence_getter(Drifted)


@compiled
def _check_compass(track: Track, state: Drifting, seconds: float) -> None:
    error = abs(wrapped(track.cog - track.heading))
    if seconds > 0 and not np.isnan(error):
        seconds = min(seconds, _COMPASS_S / 2)
        state.compass_s = min(_COMPASS_S, state.compass_s + seconds)
        state.compass_error += (error - state.compass_error) * seconds / state.compass_s
    state.passage_time, state.passage_cog = track.time, track.cog


@compiled
def _severity(context: Context, track: Track, state: Drifting, report: Report, mean_kn: float) -> int:
    """A ship that waits for orders drifts for days, with a short run now and then. That is worth one warning."""
    if track.time - state.warned_time <= _WAITING_S:
        state.warned_time = track.time
        return INFO
    idling = mean_kn < _COURSE_KN and track.time - state.passage_time > _LATELY_S
    attended = report.with_tug or track.company.now
    if idling or attended or track.status == RESTRICTED or others_stop_here(context, track):
        return INFO
    state.warned_time = track.time
    return WARNING


@compiled
def _on_fix(context: Context, track: Track, state: Drifting, report: Report) -> None:
    gap_s, track.adrift = track.time - context.leg.before.time, False
    if min(track.sog, context.leg.before.sog) > _PASSAGE_KN:
        _check_compass(track, state, gap_s)
    blind = np.isnan(track.heading) or (state.compass_error > _COMPASS_DEGREES and state.compass_s >= _LEAST_COMPASS_S)
    if not (track.sog <= (_STEERAGE_KN if blind else _FASTEST_KN) and is_trusted(report) and is_ship(track)):
        state.since = 0
        return
    east, north = offset(state.lat, state.lon, track.lat, track.lon)
    moved_m, seconds = length_of(east, north), track.time - state.since
    held = seconds >= _LEAST_S and moved_m < _SLOWEST_KN * KNOT * seconds
    under_power = moved_m > _COURSE_M + 1.2 * (_STEERAGE_KN if blind else _FASTEST_KN) * KNOT * seconds
    if held or under_power or gap_s > _LONGEST_GAP_S or not state.since:
        state.since, state.lat, state.lon, state.heading = track.time, track.lat, track.lon, track.heading
        moved_m = seconds = 0.0
    course = track.cog if track.sog >= _COURSE_KN else bearing(east, north) if moved_m >= _COURSE_M else np.nan
    off_heading = np.nan if blind else abs(wrapped(course - track.heading))
    if off_heading <= _SIDEWAYS_DEGREES or off_heading >= 180 - _SIDEWAYS_DEGREES:
        state.since = 0
        return
    if blind:  # with so little to go by, it must be a large ship by itself, which has left its course
        alone = (
            track.time - state.passage_time <= _LATELY_S
            and not report.local_count
            and is_large(track.ship_type, track.length)
        )
        off_course = abs(wrapped(bearing(east, north) - state.passage_cog)) > _STEADY_DEGREES
        adrift = alone and off_course and seconds >= _BLIND_S and moved_m >= _BLIND_M
    else:
        steady = abs(wrapped(track.heading - state.heading)) <= _STEADY_DEGREES
        free = steady or moved_m >= _SWING_M or moved_m >= _COURSE_KN * KNOT * seconds
        adrift = free and seconds >= _LEAST_S and moved_m >= _LEAST_M and not np.isnan(off_heading)
    if moved_m >= _COURSE_M:
        prolong(context, track, KIND)
    if not adrift:
        return
    track.adrift = True
    if note_finding(
        context, track, KIND, _severity(context, track, state, report, moved_m / seconds / KNOT), state.since, 0
    ):
        seen = _evidence(context)
        seen.since, seen.distance_m, seen.off_heading_deg = state.since, moved_m, off_heading


def _words(event: Event, seen: Drifted, setting: Setting) -> Wording:
    moved = measured("distance made good", seen.distance_m, "m", event.fix_time)
    lasted = measured("time taken", event.fix_time - seen.since, "s", event.fix_time)
    how_far = f"{moved['seen']} in {lasted['seen']}"
    if np.isnan(seen.off_heading_deg):
        speed = measured("speed", event.sog, "kn", event.fix_time, f"over {_STEERAGE_KN:g} kn on passage")
        predicate = f"may be adrift: it has moved {how_far} and makes {speed['seen']}, with no heading to go by"
        return Wording(predicate, [speed, moved, lasted])
    name = "course off heading" if event.sog >= _COURSE_KN else "track made good off heading"
    off = measured(name, seen.off_heading_deg, "°", event.fix_time, f"under {_SIDEWAYS_DEGREES:g}°")
    speed = measured("speed", event.sog, "kn", event.fix_time)
    predicate = f"has drifted {how_far}, moving {off['seen']} off its heading, now at {speed['seen']}"
    return Wording(predicate, [off, moved, lasted, speed])


BEHAVIOUR = Behaviour(
    "drift",
    KIND,
    "A ship under 5 kn moves over 45° off its heading and its reverse, for 10 minutes and 500 m. With no heading, or "
    "one that was wrong on passage: a large ship by itself makes 800 m off its course under 2 kn. A note where "
    "others stop, beside another vessel, with a restricted status, within 12 hours of an earlier drift, or "
    "under 1 kn if not lately on passage",
    words=_words,
    evidence=Drifted,
    state=Drifting,
    reset=Reset.WITH_WATCH,
    on_fix=_on_fix,
)
