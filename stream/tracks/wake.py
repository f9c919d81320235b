"""Where a vessel has been over its last tens of miles, and whether that has led anywhere."""

from wakeline.base.geometry import distance, length_of, offset
from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.core.conduct import WAKE_POINTS
from wakeline.stream.core.state import Track

_APART_M = 7400.0  # so that it reaches back four hours at 16 kn, which is as late as satellite fixes were seen to be
_BESIDE_M = 900.0  # a ship that turns between two points strays so far from their line
_LEAST_WAKE_POINTS, _STRAIGHT_SHARE = 5, 0.5  # by judgement


@compiled
def note_wake(track: Track) -> None:
    voyage = track.voyage
    last = (voyage.wake_points + WAKE_POINTS - 1) % WAKE_POINTS
    if not voyage.wake_points or distance(voyage.wake[last, 0], voyage.wake[last, 1], track.lat, track.lon) > _APART_M:
        at = voyage.wake_points % WAKE_POINTS
        voyage.wake[at, 0], voyage.wake[at, 1] = track.lat, track.lon
        voyage.wake_points += 1


@compiled
def is_in_wake(track: Track, lat: float, lon: float) -> bool:
    voyage = track.voyage
    east, north = offset(lat, lon, track.lat, track.lon)
    for back in range(1, min(voyage.wake_points, WAKE_POINTS) + 1):
        at = (voyage.wake_points - back) % WAKE_POINTS
        next_east, next_north = offset(lat, lon, voyage.wake[at, 0], voyage.wake[at, 1])
        along_east, along_north = next_east - east, next_north - north
        share = -(east * along_east + north * along_north) / (along_east**2 + along_north**2 + 1)
        share = min(1.0, max(0.0, share))
        if length_of(east + share * along_east, north + share * along_north) <= _BESIDE_M:
            return True
        east, north = next_east, next_north
    return False


@compiled
def goes_to_and_fro(track: Track) -> bool:
    """As a ferry does, or a ship on patrol, on survey or at exercise."""
    voyage, sailed_m = track.voyage, 0.0
    points, wake = min(voyage.wake_points, WAKE_POINTS), voyage.wake
    newest = older = (voyage.wake_points + WAKE_POINTS - 1) % WAKE_POINTS
    for _ in range(1, points):
        at, older = older, (older + WAKE_POINTS - 1) % WAKE_POINTS
        sailed_m += distance(wake[at, 0], wake[at, 1], wake[older, 0], wake[older, 1])
    made_good_m = distance(wake[newest, 0], wake[newest, 1], wake[older, 0], wake[older, 1])
    return bool(points >= _LEAST_WAKE_POINTS and made_good_m < _STRAIGHT_SHARE * sailed_m)
