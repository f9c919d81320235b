"""Follows which vessel another is keeping with. Either may be heard only a few times an hour."""

from wakeline.base.geometry import distance, length_of
from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import TOGETHER_KN, Report

PARTED_AFTER_S = 5400.0
_NEAR_M, _PARTED_M = 250.0, 400.0
_ALIKE_KN, _COUPLED_KN = 1.0, 7.0
_FRESH_S, _RIVAL_S = 300.0, 900.0
_AFLOAT_M = 300.0


@compiled
def note_company(track: Track, report: Report) -> None:
    company, other = track.company, report.nearest
    apart_m = length_of(other.east, other.north)
    # Where the other is reckoned to be, from an old fix, cannot part them.
    parted = other.mmsi == company.partner and apart_m > _PARTED_M and other.age_s <= _FRESH_S
    if parted or track.sog > _COUPLED_KN or track.time - company.latest > PARTED_AFTER_S:
        company.partner = 0
    if other.keeps_station and min(track.sog, other.sog) > _COUPLED_KN:
        company.coupled = other.mmsi
    alike = max(track.sog, other.sog) <= TOGETHER_KN and abs(track.sog - other.sog) <= _ALIKE_KN
    company.now = (
        other.mmsi != 0 and other.mmsi != company.coupled and apart_m <= _NEAR_M and alike and not report.doubtful
    )
    if company.now and other.mmsi != company.partner:
        # With several close, the partner may only be hidden by a nearer one.
        gone = track.time - company.latest > _RIVAL_S and report.close_count <= 1
        company.now = other.age_s <= _FRESH_S and (not company.partner or gone)
        if company.now:
            company.partner, company.since, company.lat, company.lon = other.mmsi, track.time, track.lat, track.lon
    if company.now:
        company.latest = track.time - max(0.0, other.age_s)


@compiled
def have_moved_together(track: Track) -> bool:
    """Which two vessels at neighbouring berths never do."""
    return bool(distance(track.company.lat, track.company.lon, track.lat, track.lon) >= _AFLOAT_M)
