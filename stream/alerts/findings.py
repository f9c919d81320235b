"""All that a behaviour may do besides keeping its own state: find, sustain, cancel, end a story, and rank its track."""

from collections.abc import Callable

from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import AnyRecord, viewer, wiper
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.kinds import Found, Kind, Severity
from wakeline.stream.core.context import MOST_FOUND, Context, EngineLimit
from wakeline.stream.core.state import Track

_wipe_found = wiper([range(Found.span("evidence").start)])


@compiled
def _place_for(context: Context, kind: Kind, severity: int) -> int:
    """When they are full, that of the least grave; or the spare one after them, which is never judged."""
    run = context.run
    if run.found < MOST_FOUND:
        run.found += 1
        return run.found - 1
    run.cut[EngineLimit.FOUND_AT_ONCE] += 1
    place, least = MOST_FOUND, severity << 8 | kind.gravity
    for at in range(MOST_FOUND - 1, -1, -1):
        rank = context.found[at].severity << 8 | context.found[at].gravity
        if rank < least:
            place, least = at, rank
    return place


@compiled
def find(context: Context, kind: Kind, severity: int, since: float) -> Found:
    """Says that this is happening, whether or not it has been said before. The caller fills in the rest."""
    found: Found = context.found[_place_for(context, kind, severity)]
    _wipe_found(found)
    found.kind, found.gravity, found.stands = kind.code, kind.gravity, kind.stands
    found.severity, found.since = severity, since
    return found


@compiled
def has_findings(context: Context) -> bool:
    return bool(context.vessels[context.run.keeper].open_findings)


@compiled
def sustain(context: Context, kind: Kind) -> None:
    """Keeps a finding of this kind going, if there is one, on evidence that would be too weak to make it."""
    if has_findings(context):
        find(context, kind, Severity.INFO, 0.0).sustains = True


@compiled
def cancel(context: Context, kind: Kind) -> None:
    """Ends a warning of this kind at once, if there is one."""
    find(context, kind, Severity.INFO, 0.0).cancels = True


@compiled
def resume(context: Context, kind: Kind) -> None:
    """Says that the vessel has resumed its passage."""
    find(context, kind, Severity.INFO, 0.0).resumes = True


@compiled
def note_peak(track: Track, score: float, time: float, reason: int) -> None:
    if reason < kinds.FIRST_KIND_REASON:
        track.learned_peak = max(track.learned_peak, score)
    if score > track.peak:
        track.peak, track.peak_time, track.reason = score, time, reason


def evidence_getter(record: type[AnyRecord]) -> Callable[[Found], AnyRecord]:
    """A function that gives compiled code a finding's evidence, to fill in."""
    assert record.dtype.itemsize <= kinds.EVIDENCE_BYTES
    view = viewer(record)

    @compiled
    def evidence(found: Found) -> AnyRecord:
        return view(found.evidence)

    return evidence
