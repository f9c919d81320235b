"""Tries the excuses on a finding, and counts those that hold."""

from collections.abc import Sequence

import numpy as np

from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.alerts.kinds import MOST_EXCUSES, Found, Severity
from wakeline.stream.behaviours.registry import BY_NAME
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Excused, Track
from wakeline.stream.excuses.table import EXCUSES, EXEMPT, MUTED, Test

BY_USER = 1 << MUTED.code | 1 << EXEMPT.code
_SAME_FINDING_S = 1800.0  # one that is excused again within this is counted once
_GROUNDS = [(excuse, ground) for excuse in EXCUSES for ground in excuse.grounds]


def _bits(names: str) -> int:
    return sum(1 << BY_NAME[name].kind.code for name in names.split())


def _chosen(tests: Sequence[Test], first: int) -> Test:
    """The one that `found.ground` names."""
    if len(tests) == 1:
        return tests[0]
    half = len(tests) // 2
    lower, upper, middle = _chosen(tests[:half], first), _chosen(tests[half:], first + half), first + half

    @compiled
    def holds(context: Context, track: Track, found: Found) -> bool:
        return lower(context, track, found) if found.ground < middle else upper(context, track, found)

    return holds


_holds = _chosen([ground.test for _, ground in _GROUNDS], 0)
_CODES, _UP_TO = np.array([(excuse.code, ground.up_to) for excuse, ground in _GROUNDS]).T.copy()
_COUNTS = np.array([_bits(ground.counts) for _, ground in _GROUNDS])
_APPLIES = _COUNTS | [_bits(ground.notes) for _, ground in _GROUNDS]


@compiled
def _memory_of(track: Track, found: Found) -> Excused:
    """Of this finding, or else the oldest."""
    oldest = 0
    for at in range(len(track.excused)):
        if track.excused[at].kind == found.kind and track.excused[at].subject == found.subject:
            return track.excused[at]
        oldest = at if track.excused[at].time < track.excused[oldest].time else oldest
    return track.excused[oldest]


@compiled
def excuses_for(context: Context, track: Track, found: Found, counting: bool) -> tuple[int, bool]:
    """A bit for each excuse that holds, and whether any leaves it only counted. Then the bits may not be all."""
    memory, now, excused, hushed = _memory_of(track, found), context.run.now, 0, False
    known = memory.kind == found.kind and memory.subject == found.subject and now - memory.time <= _SAME_FINDING_S
    for ground in range(len(_CODES)):
        hushes = _COUNTS[ground] >> found.kind & 1 != 0
        if (
            _APPLIES[ground] >> found.kind & 1
            and (hushes or found.severity > Severity.INFO)
            and found.severity <= _UP_TO[ground]
        ):
            found.ground = ground
            if _holds(context, track, found):
                excused, hushed = excused | 1 << _CODES[ground], hushed or hushes
                if hushed and known:
                    break
    if excused and counting:
        memory.kind, memory.subject, memory.time = found.kind, found.subject, now
        for code in range(0 if known else MOST_EXCUSES):
            context.excused[0, found.kind, code] += excused >> code & 1
            context.excused[1, found.kind, code] += excused == 1 << code
    return excused, hushed
