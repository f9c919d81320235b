"""How a kind of activity is declared, and how it tells. Each has a file in `activities/`, and a registry line."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record, viewer, wiper
from wakeline.base.toolkit.records import Record, f8, i8, u1, u4
from wakeline.stream.core.behaviour import Hook, Setting
from wakeline.stream.core.conduct import ActivitySpan
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.copying import copy_identity, copy_particulars
from wakeline.stream.log.records import Identity, Particulars, RowKind

_SPELL_BYTES = 160


class ActivityEvent(Identity, Particulars):
    row: i8  # of the batch, which brought it about
    mmsi: u4
    slot: u1
    craft: u1
    time: f8
    kind: u1
    spell: Annotated[Table, "u1", _SPELL_BYTES]  # a record of the kind's own class


_wipe_event = wiper([range(ActivityEvent.dtype.itemsize)])


def switch(code: int, record: type[ActivitySpan]) -> Callable[[Context, Track, Any, bool], None]:
    """A function that opens or closes a spell of this kind, and tells of it, unless it already is so."""
    assert record.dtype.itemsize <= _SPELL_BYTES
    view = viewer(record)

    @compiled
    def set_open(context: Context, track: Track, spell: ActivitySpan, opened: bool) -> None:
        if spell.open != opened:
            spell.open, run = opened, context.run
            track.open_activities += 1 if opened else -1
            event: ActivityEvent = context.activities[run.activities]
            run.activities += 1
            _wipe_event(event)
            event.row, event.time, event.kind = run.row, run.now, code
            event.mmsi, event.slot, event.craft = track.mmsi, track.slot, track.craft
            copy_particulars(event, track)
            copy_identity(event, track)
            copy_record(view(event.spell), spell)

    return set_open


@dataclass(frozen=True)
class Activity:
    name: str
    code: int
    spell: type[ActivitySpan]
    details: Callable[[Any, Setting], dict[str, Any]]  # of a spell, with its `place`
    on_fix: Hook  # called before the behaviours are
    on_give_up: Hook  # the vessel will not be heard on this track again
    state: type[Record] | None = None
    publishes: tuple[str, ...] = ()  # the fields of `Doing` that it keeps for others to read
    on_signal: Hook | None = None
    signal: int = RowKind.SILENCE
    on_quiet: Hook | None = None  # it has been silent for QUIET_AFTER_S

    @property
    def field(self) -> str:
        """The name of its state in a track's row."""
        return f"{self.name.replace('-', '_')}_spell"


def closer(set_open: Callable[[Context, Track, Any, bool], None]) -> Hook:
    @compiled
    def close(context: Context, track: Track, spell: ActivitySpan, nothing: None) -> None:
        set_open(context, track, spell, False)

    return close
