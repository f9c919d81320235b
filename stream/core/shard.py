"""The vessels that one core follows: their rows, and the room for what they give."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table, joined
from wakeline.base.toolkit.record_ops import raw
from wakeline.base.toolkit.records import fields
from wakeline.models.detector.classifier import Layers
from wakeline.models.detector.observing import new_observation
from wakeline.models.minute import Minute
from wakeline.models.routes.forecasting import Forecaster
from wakeline.models.routes.guides import Outset
from wakeline.models.sea.surroundings import new_sea
from wakeline.models.tadfm.scoring import Work
from wakeline.stream.alerts.kinds import MOST_EXCUSES, MOST_KINDS, Event, Found
from wakeline.stream.core.activity import ActivityEvent
from wakeline.stream.core.context import MOST_FOUND, Context, Fix, Leg, Run
from wakeline.stream.core.dispatch import ROOM, advance, schedule_all
from wakeline.stream.core.fleet import adopt, grown, new_fleet
from wakeline.stream.core.state import MAX_TRACKS_PER_MMSI, EpisodeList
from wakeline.stream.core.stored import decode_states, encode_states
from wakeline.stream.log.records import Report
from wakeline.stream.output import SEGMENT, STEP, TRACK, Rival
from wakeline.stream.routines.matching import Case
from wakeline.stream.tracks.changes import Changes
from wakeline.stream.zones.records import Touch

_FIRST_CAPACITY = 256
# Each table that the engine fills, and how many times ROOM it holds.
OUTPUTS = {
    "steps": (STEP, 32),
    "minutes": (Minute.dtype, 16),
    "segments": (SEGMENT, 4),
    "tracks": (TRACK, 4),
    "rivals": (Rival.dtype, 4),
    "outsets": (Outset.dtype, 4),
    "events": (Event.dtype, 4),
    "activities": (ActivityEvent.dtype, 4),
}


class ShardOutput(NamedTuple):
    pieces: dict[str, list[Table]]  # of each of the OUTPUTS
    dropped: Table  # counts, by reason
    cut: Table  # by limit
    unrecorded: Table  # by excused activity
    excused: Table


class Shard:
    """Only one thread at a time may use it. `Engine` gives each shard its own, and so keeps its batches in order."""

    def __init__(self) -> None:
        self._fleet = new_fleet(_FIRST_CAPACITY)
        self._stored_keys = np.zeros(_FIRST_CAPACITY, np.int64)
        self._buffers = {name: np.zeros(rooms * ROOM, dtype) for name, (dtype, rooms) in OUTPUTS.items()}
        self.run, self._sea = fields(Run.blank()), new_sea()
        self._excused = np.zeros((2, MOST_KINDS, MOST_EXCUSES), np.int32)

    def use(self, **knowledge: Any) -> None:
        """Takes the parts of a `Context` that are only read, which all shards have in common."""
        knowledge |= {name: raw(buffer) for name, buffer in self._buffers.items()}
        self._context = Context(
            run=self.run,
            report=raw(Report.table(1))[0],
            leg=Leg.blank(),
            vessels=self._fleet.tracks,
            found=Found.table(MOST_FOUND + 1),
            excused=self._excused,
            sea=self._sea,
            observation=new_observation(),
            forecaster=Forecaster.blank(),
            layers=Layers.blank(),
            tadfm_work=Work.blank(),
            changes=Changes.blank(),
            step=Fix.blank(),
            touched=Touch.table(2 * len(knowledge["zones"].zones)),  # for the leg, and for a way ahead
            ahead=Fix.blank(),
            case=Case.blank(),
            **knowledge,
        )

    @property
    def active_tracks(self) -> int:
        return int(np.count_nonzero(self._fleet.entries["open"] & ~self._fleet.entries["lost"]))

    def follow(self, reports: Table, rows: Table) -> ShardOutput:
        """Takes only those rows of the reports."""
        pieces: dict[str, list[Table]] = {name: [] for name in OUTPUTS}
        done = 0
        while done < len(rows):
            if self._context.vessels is not self._fleet.tracks:
                self._context = self._context._replace(vessels=self._fleet.tracks)
            done = advance(self._context, self._fleet, reports, rows, done)
            for name, buffer in self._buffers.items():
                if filled := self.run[name]:
                    pieces[name].append(joined([buffer[:filled]], buffer.dtype))
                    self.run[name] = 0
            if done < len(rows) and self._fleet.entries["open"].all():
                self._fleet = grown(self._fleet)
                self._stored_keys = np.pad(self._stored_keys, (0, len(self._stored_keys)))
        counts = [each.copy() for each in (self.run["dropped"], self.run["cut"], self.run["unrecorded"], self._excused)]
        self.run["dropped"] = self.run["cut"] = self.run["unrecorded"] = self._excused[:] = 0
        return ShardOutput(pieces, *counts)

    def open_episodes(self) -> list[str]:
        counts = self._fleet.tracks["open_episodes"] * self._fleet.entries["open"]
        ids = self._fleet.episodes.view(EpisodeList.dtype)[:, 0]["episodes"]["id"]
        return [each.tobytes().hex() for row in np.flatnonzero(counts) for each in ids[row, : counts[row]]]

    def withdraw(self, is_groundless: Callable[[Table, Table], Table]) -> None:
        """The next tick ends the findings that this picks out of each track's."""
        fleet = self._fleet
        lists = fleet.episodes.view(EpisodeList.dtype)[:, 0]["findings"]
        for row in np.flatnonzero(fleet.tracks["open_findings"] * fleet.entries["open"]):
            findings = lists[row, : fleet.tracks["open_findings"][row]]
            if (ended := is_groundless(fleet.tracks[row : row + 1], findings)).any():
                findings["standing"][ended], findings["until"][ended] = False, 0
                fleet.entries["due"][row], fleet.entries["changed"][row] = 0, True

    def _keys(self, rows: Table) -> Table:
        tracks = self._fleet.tracks
        return tracks["mmsi"][rows].astype(np.int64) * MAX_TRACKS_PER_MMSI + tracks["slot"][rows]

    def take_changes(self) -> dict[int, bytes | None]:
        entries = self._fleet.entries
        rows = np.flatnonzero(entries["changed"])
        entries["changed"][rows] = False
        changes: dict[int, bytes | None] = dict.fromkeys(filter(None, self._stored_keys[rows].tolist()))
        self._stored_keys[rows] = 0
        rows = rows[entries["open"][rows]]
        self._stored_keys[rows] = self._keys(rows)
        states = encode_states(self._fleet.memory, self._fleet.episodes, rows)
        return changes | dict(zip(self._stored_keys[rows].tolist(), states, strict=True))

    def restore(self, states: Sequence[bytes], outdated: bool) -> None:
        """They have today's layout. If the stored ones have not, all are written again."""
        fleet = new_fleet(max(_FIRST_CAPACITY, len(states) * 5 // 4))
        decode_states(states, fleet.memory, fleet.episodes)
        adopt(fleet, len(states))
        schedule_all(fleet)
        fleet.entries["changed"][: len(states)] = outdated
        self._fleet, self._stored_keys = fleet, np.zeros(len(fleet.entries), np.int64)
        self._stored_keys[: len(states)] = self._keys(np.arange(len(states)))
