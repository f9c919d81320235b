"""Puts a vessel's changes of speed and course into words. Every number is a reported one, or is called a total."""

import numpy as np

from wakeline.base.geometry import wrapped
from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.alerts.phrases import Evidence, Wording, clock_text, measured
from wakeline.stream.core.state import Sample
from wakeline.stream.tracks import changes
from wakeline.stream.tracks.changes import Changes

_OF_SPEED = (changes.SLOWED, changes.SPED_UP, changes.SURGING, changes.SLOW_HERE, changes.FAST_HERE)
_CLOSED_DEGREES = 30  # short of a whole turn
_PLAIN_TURN = 150  # beyond it, two courses do not say which way a ship turned


@compiled
def circles_in(turned: float) -> int:
    return int((abs(turned) + _CLOSED_DEGREES) // 360)


def circling_words(turned: float, time: float) -> Wording:
    side, count = "starboard" if turned > 0 else "port", circles_in(turned)
    total = measured(f"total turn to {side}", abs(turned), "°", time, "a steady course")
    how = {0: "turned about", 1: "circled once", 2: "circled twice"}.get(count, "circled again and again")
    return Wording(f"has {how} to {side}, turning {total['seen']} in all", [total])


class _Words:
    def __init__(self, seen: Changes, peers: str, expected_speed: str) -> None:
        self._seen, self._peers = seen, peers
        self.evidence: list[Evidence] = []
        known = not np.isnan(seen.usual_low_kn)
        self._speeds = f"{seen.usual_low_kn:.0f} to {seen.usual_high_kn:.0f} kn" if known else expected_speed
        lanes = [] if np.isnan(seen.lane) else [seen.lane, seen.lane + 180][: 1 + seen.two_way]
        self._lane = " or ".join(f"{round(lane) % 360:03}°" for lane in lanes)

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
        return self._quote("course", sample.cog, "°T", sample, self._lane or "steady")

    def of_speed(self, change: int) -> str:
        seen = self._seen
        unlike = max(seen.strengths[changes.SLOW_HERE], seen.strengths[changes.FAST_HERE]) >= 0.5
        others = f", where most {self._peers} make {self._speeds}" if unlike else ""
        if change == changes.SLOWED:
            return f"has slowed from {self._speed(seen.fastest)} to {self._speed(seen.now)}{others}"
        if change == changes.SPED_UP:
            return f"has sped up from {self._speed(seen.slowest)} to {self._speed(seen.now)}{others}"
        if change == changes.SURGING:
            first, second = sorted((seen.fastest, seen.slowest), key=lambda sample: sample.time)
            return f"has varied its speed between {self._speed(first)} and {self._speed(second)}"
        return f"is making {self._speed(seen.now)}{others}"

    def of_course(self, change: int) -> str:
        seen = self._seen
        others = f", where most {self._peers} steer about {self._lane}" if seen.strengths[changes.ACROSS] >= 1 else ""
        if change == changes.WEAVING:
            first, second = sorted((seen.portmost, seen.starboardmost), key=lambda sample: sample.time)
            return f"has swung to and fro, between {self._course(first)} and {self._course(second)}"
        if change == changes.ACROSS:
            return f"is steering {self._course(seen.now)}{others}"
        turned = seen.now.turned - seen.before_turn.turned
        if abs(turned) < _PLAIN_TURN and abs(turned - wrapped(seen.now.cog - seen.before_turn.cog)) < 1:
            return f"has altered course from {self._course(seen.before_turn)} to {self._course(seen.now)}{others}"
        side = "starboard" if turned > 0 else "port"
        total = measured(f"total turn to {side}", abs(turned), "°", seen.now.time, "a steady course")
        self.evidence.append(total)
        return f"has turned {total['seen']} to {side} in all while under way, from {self._course(seen.before_turn)}"


def change_words(seen: Changes, peers: str, expected_speed: str) -> Wording:
    """The strongest change of speed and the strongest of course, if each is worth telling; the stronger first."""
    words, clauses = _Words(seen, peers, expected_speed), dict[bool, str]()
    for change in np.argsort(-seen.strengths, kind="stable").tolist():
        of_speed = change in _OF_SPEED
        if of_speed not in clauses and (seen.strengths[change] >= 1 or not clauses):
            clauses[of_speed] = words.of_speed(change) if of_speed else words.of_course(change)
    return Wording(", and ".join(clauses.values()), words.evidence)
