"""Puts a vessel's changes of speed and course into words. Every number is a reported one, or is called a total."""

import numpy as np

from wakeline.base.geometry import wrapped
from wakeline.base.seamanship import STOPPED_KN, TURN_ABOUT_DEGREES
from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.alerts.phrases import NOT_KNOWN, Evidence, Wording, clock_text, measured
from wakeline.stream.core.state import Sample
from wakeline.stream.tracks.changes import Changes, MotionChange, speed_strength

_OF_SPEED = (
    MotionChange.SLOWED,
    MotionChange.SPED_UP,
    MotionChange.SURGING,
    MotionChange.SLOW_HERE,
    MotionChange.FAST_HERE,
)
_CLOSED_DEGREES = 30  # short of a whole turn
_PLAIN_TURN = 200  # beyond it, two courses do not say how far a ship turned
_IN_LANE_DEGREES = 20


@compiled
def circles_in(turned: float) -> int:
    return int((abs(turned) + _CLOSED_DEGREES) // 360)


def circling_words(turned: float, time: float) -> Wording:
    side, count = "starboard" if turned > 0 else "port", circles_in(turned)
    total = measured(f"total turn to {side}", abs(turned), "°", time, NOT_KNOWN)
    how = {0: "turned round", 1: "circled once", 2: "circled twice"}.get(count, "circled again and again")
    return Wording(f"has {how} to {side}, turning {total['seen']} in all", [total])


class _Words:
    def __init__(self, seen: Changes, peers: str) -> None:
        self._seen, self._peers = seen, peers
        self.evidence: list[Evidence] = []
        known = not np.isnan(seen.usual_low_kn)
        self._speeds = f"{seen.usual_low_kn:.0f} to {seen.usual_high_kn:.0f} kn" if known else NOT_KNOWN
        self._lanes = [] if np.isnan(seen.lane) else [seen.lane, seen.lane + 180][: 1 + seen.two_way]
        self._lane = " or ".join(f"{5 * round(lane / 5) % 360:03}°" for lane in self._lanes)

    def _quote(self, name: str, value: float, unit: str, sample: Sample, normal: str) -> str:
        self.evidence.append(
            measured(f"{name} from positions" if sample.derived else name, value, unit, sample.time, normal)
        )
        text = self.evidence[-1]["seen"]
        return text if sample.time == self._seen.now.time else f"{text} at {clock_text(sample.time)}"

    def _speed(self, sample: Sample) -> str:
        text = self._quote("speed", sample.sog, "kn", sample, self._speeds)
        return f"an average of {text}" if sample.derived else text

    def _course(self, sample: Sample) -> str:
        return self._quote("course", sample.cog, "°T", sample, self._lane or NOT_KNOWN)

    def of_speed(self, change: int) -> str:
        seen = self._seen
        unlike = max(seen.strengths[MotionChange.SLOW_HERE], seen.strengths[MotionChange.FAST_HERE]) >= 0.5
        others = f", where most {self._peers} make {self._speeds}" if unlike else ""
        if change == MotionChange.SLOWED:
            verb = "stopped" if seen.now.sog < STOPPED_KN else "slowed"
            return f"has {verb}, from {self._speed(seen.fastest)} to {self._speed(seen.now)}{others}"
        if change not in (MotionChange.SPED_UP, MotionChange.SURGING):
            return f"is making {self._speed(seen.now)}{others}"
        fell = speed_strength(seen.before_slowest.sog, seen.slowest.sog) >= 1
        first, second = (seen.before_slowest, seen.slowest) if fell else (seen.slowest, seen.fastest)
        if not fell and change == MotionChange.SPED_UP:
            second = seen.now
        first, second = sorted((first, second), key=lambda sample: sample.time)
        story = (
            f"{'slowed' if second.sog < first.sog else 'sped up'} from {self._speed(first)} to {self._speed(second)}"
        )
        if second.time == seen.now.time:
            return f"has {story}{others}"
        return f"has {story}, and now makes {self._speed(seen.now)}{others}"

    def of_course(self, change: int) -> str:
        seen = self._seen
        across, turned = seen.strengths[MotionChange.ACROSS] >= 1, seen.now.turned - seen.before_turn.turned
        others = f", where most {self._peers} steer about {self._lane}" if across else ""
        if change == MotionChange.WEAVING and not circles_in(turned):
            first, second = sorted((seen.portmost, seen.starboardmost), key=lambda sample: sample.time)
            verb = "zigzagged" if seen.swings > 2 else "swerved and swung back,"
            return f"has {verb} between {self._course(first)} and {self._course(second)}"
        if change == MotionChange.ACROSS and seen.strengths[MotionChange.TURNED] < 1:
            return f"is steering {self._course(seen.now)}{others}"
        if abs(turned) > _PLAIN_TURN:
            predicate, evidence, _ = circling_words(turned, seen.now.time)
            self.evidence += evidence
            return f"{predicate} from {self._course(seen.before_turn)}"
        if abs(turned - wrapped(seen.now.cog - seen.before_turn.cog)) >= 1:  # it also turned while it was stopped
            return f"has swung from {self._course(seen.before_turn)} to {self._course(seen.now)}"
        was_in_lane = any(abs(wrapped(seen.before_turn.cog - lane)) <= _IN_LANE_DEGREES for lane in self._lanes)
        verb = "altered course"
        if abs(turned) >= TURN_ABOUT_DEGREES or (across and was_in_lane):
            verb = "turned about," if abs(turned) >= TURN_ABOUT_DEGREES else "left the lane, turning"
        return f"has {verb} from {self._course(seen.before_turn)} to {self._course(seen.now)}{others}"


def change_words(seen: Changes, peers: str) -> Wording:
    """The strongest change of speed and the strongest of course, if each is worth telling; the stronger first."""
    words, clauses = _Words(seen, peers), dict[bool, str]()
    for change in np.argsort(-seen.strengths, kind="stable").tolist():
        of_speed = change in _OF_SPEED
        if of_speed not in clauses and (seen.strengths[change] >= 1 or not clauses):
            clauses[of_speed] = words.of_speed(change) if of_speed else words.of_course(change)
    return Wording(", and ".join(clauses.values()), words.evidence)
