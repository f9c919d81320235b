"""Puts the detector's cues into words."""

import numpy as np

from wakeline.models.arrays import Table
from wakeline.models.detector import cues
from wakeline.models.places import grid as places
from wakeline.stream.alerts.phrases import distance_text


def cue_words(
    large: bool, motion: tuple[float, ...], values: Table, normal: Table, place: Table
) -> list[tuple[str, str, str]]:
    """For each cue: a predicate, what was seen and what is normal. `motion` is speed, course and earlier speed."""
    sog, cog, cruise = motion
    peers = "large ships" if large else "small vessels"
    low, high = places.usual_speeds(place)
    usual, speed = f"{low:.0f} to {high:.0f} kn", f"{sog:.1f} kn"
    headed = place[places.HEADED : places.AVERAGES]
    ways = [
        way
        for way in np.argsort(-headed, kind="stable")[:4]
        if headed[way] >= max(headed[way - 1], headed[(way + 1) % len(headed)])
    ]
    lanes = " or ".join(f"{way * 360 / len(headed):03.0f}°" for way in ways[:2])
    turn, course, weave, waste = (values[cue] for cue in (cues.TURN, cues.COURSE, cues.WEAVE, cues.WASTE))
    company = f"at most {normal[cues.CROWD]:.0f}" if normal[cues.CROWD] > 0.5 else "none"
    known_here = place[places.AREA_VESSELS] > 0
    here = f", where {peers} make {usual}" if known_here else ""
    lost_m, usual_lost_m = (share * (max(sog, cruise) + 2) * 1852 for share in (waste, normal[cues.WASTE]))
    slowest = max(0.0, cruise - normal[cues.SLOW] * (cruise + 2))
    fastest = (cruise + 2 * normal[cues.FAST]) / (1 - normal[cues.FAST])
    noise, usual_noise = (
        f"{np.expm1(level):.1f} times the expected error" for level in (values[cues.JITTER], normal[cues.JITTER])
    )
    return [
        (f"has slowed from {cruise:.0f} kn to {speed}{here}", speed, f"over {slowest:.1f} kn"),
        (f"has sped up from {cruise:.0f} kn to {speed}{here}", speed, f"under {fastest:.1f} kn"),
        (
            f"has turned {turn:.0f}° in 6 minutes at {speed}, where under {normal[cues.TURN]:.0f}° is normal",
            f"{turn:.0f}° in 6 min",
            f"under {normal[cues.TURN]:.0f}°",
        ),
        (
            f"is {course:.0f}° off its earlier course at {speed}, where under {normal[cues.COURSE]:.0f}° is normal",
            f"{course:.0f}°",
            f"under {normal[cues.COURSE]:.0f}°",
        ),
        (
            f"has circled or zigzagged through {weave:.0f}° within the hour, "
            f"where under {normal[cues.WEAVE]:.0f}° is normal",
            f"{weave:.0f}° in an hour",
            f"under {normal[cues.WEAVE]:.0f}°",
        ),
        (
            f"has sailed {distance_text(lost_m)} out of its way within the hour, "
            f"where under {distance_text(usual_lost_m)} is normal",
            f"{distance_text(lost_m)} in an hour",
            f"under {distance_text(usual_lost_m)}",
        ),
        ("sends positions that do not fit its own speed and course", noise, f"under {usual_noise}"),
        (
            f"keeps close company: {values[cues.CROWD]:.0f} within 500 m while under way, where {company} is normal",
            f"{values[cues.CROWD]:.0f} within 500 m",
            company,
        ),
        (f"is steering {cog:03.0f}° where {peers} steer {lanes}", f"{cog:03.0f}°", lanes),
        (f"is at {speed} where {peers} make {usual}", speed, usual),
        (f"is at {speed} where {peers} make {usual}", speed, usual),
    ]
