"""How a behaviour is declared. Each has a file in `behaviours/`, and a line in the registry there."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record
from wakeline.models.model import Model
from wakeline.stream.alerts.kinds import Event, Kind
from wakeline.stream.alerts.phrases import Wording
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.log.records import RowKind
from wakeline.stream.output import Summary
from wakeline.stream.policy import Policy

# Compiled. It is given the behaviour's own state, and then whatever has just come. It writes no other part of the row.
Hook = Callable[[Context, Track, Any, Any], None]


class Reset(Enum):
    """When a behaviour's state goes back to zero."""

    AFTER_GAP = auto()  # at a fix that is not joined to the one before
    WITH_CONTACT = auto()  # only when the vessel has been silent for so long that it is a new contact
    NEVER = auto()  # while its row is kept


class Setting(NamedTuple):
    model: Model
    policy: Policy


@dataclass(frozen=True)
class Behaviour:
    name: str
    kind: Kind
    raised_when: str  # for the table of kinds in the docs
    words: Callable[[Event, Any, Setting], Wording] | None = None  # given an event and its evidence
    evidence: type[Record] | None = None
    state: type[Record] | None = None
    reset: Reset = Reset.AFTER_GAP
    standing: str = ""  # what a vessel "is" while the finding stands, if there is a plainer word than its name
    reasons: Mapping[int, str] = field(default_factory=dict)  # for a track's rank, by stored code, besides its name
    # Any report from the vessel, with a position that is believed or not. Its rival tracks share the state.
    on_word: Hook | None = None
    on_fix: Hook | None = None  # a position that is believed, which the track now holds; see also `context.leg`
    on_minute: Hook | None = None
    on_segment: Hook | None = None
    on_signal: Hook | None = None  # a row of the kind `signal`, which the sequencer has written about the vessel
    signal: int = RowKind.SILENCE
    # Not compiled. It is given a batch's finished tracks, and tells of those that deserve a note.
    on_end: Callable[[Table, Setting], Iterable[tuple[Summary, Wording]]] | None = None

    @property
    def field(self) -> str:
        """The name of its state in a track's row."""
        return self.name.replace("-", "_")
