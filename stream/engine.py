"""The one engine behind `score`, `train`, `run` and `worker`."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from wakeline.models.detector.classifier import Layers
from wakeline.models.detector.observing import new_observation
from wakeline.models.minute import Minute
from wakeline.models.model import Model, starter_model
from wakeline.models.records import fields
from wakeline.models.scoring import rank_tracks, scorers_of
from wakeline.models.tadfm.scoring import Work
from wakeline.stream.activities.cloud_events import activities_of
from wakeline.stream.activities.ports import ports
from wakeline.stream.alerts.cloud_events import alerts_of
from wakeline.stream.alerts.kinds import Event
from wakeline.stream.behaviours.registry import BEHAVIOURS
from wakeline.stream.compiled import raw
from wakeline.stream.core.activity import ActivityEvent
from wakeline.stream.core.behaviour import Setting
from wakeline.stream.core.context import DROP_REASONS, Context, Fix, Leg, Run
from wakeline.stream.core.dispatch import ROOM, advance, schedule_all
from wakeline.stream.core.fleet import adopt, grown, new_fleet
from wakeline.stream.core.state import MAX_TRACKS_PER_MMSI
from wakeline.stream.core.stored import decode_states, encode_state
from wakeline.stream.log.records import REPORT, TICK, Table, joined, take
from wakeline.stream.output import SEGMENT, STEP, TRACK, Output
from wakeline.stream.policy import Policy
from wakeline.stream.tracks.changes import Changes
from wakeline.stream.watch_list import WatchList
from wakeline.stream.zones.records import MAX_TOUCHED, Touch

ALL_STEPS, NO_STEPS = 0.0, np.inf
_FIRST_CAPACITY = 256
_OUTPUTS = {
    "steps": (STEP, 32),
    "minutes": (Minute.dtype, 16),
    "segments": (SEGMENT, 4),
    "tracks": (TRACK, 4),
    "events": (Event.dtype, 4),
    "activities": (ActivityEvent.dtype, 4),
}


def _in_log_order(table: Table) -> Table:
    """A tick visits tracks in the order of their rows, which depends on history; the output must not."""
    return take(table, np.lexsort((table["track"], table["mmsi"], table["row"]))) if len(table) > 1 else table


class Engine:
    """The same reports give the same output, however they are batched and wherever the state is saved and restored."""

    def __init__(
        self,
        model: Model | None = None,
        policy: Policy | None = None,
        step_interval_s: float = NO_STEPS,
        keep_minutes: bool = False,
    ) -> None:
        self._policy = policy or Policy()
        self._fleet = new_fleet(_FIRST_CAPACITY)
        self._stored_keys = np.zeros(_FIRST_CAPACITY, np.int64)
        self._buffers = {name: np.zeros(rooms * ROOM, dtype) for name, (dtype, rooms) in _OUTPUTS.items()}
        self._run = fields(Run.blank())
        self._run["step_interval"], self._run["keep_minutes"] = step_interval_s, keep_minutes
        self._run["muted"] = sum(1 << each.kind.code for each in BEHAVIOURS if each.name in self._policy.muted)
        self.use_model(model)

    def use_model(self, model: Model | None) -> None:
        """Running tracks carry on under the new model. With none, the starter is used."""
        self.model = model = model or starter_model()
        self._fallback = starter_model() if model.has_area else model
        self._setting, policy, run = Setting(model, self._policy), self._policy, self._run
        run["learned"], run["scoring"] = model.has_area, bool(model.facts)
        scorers, step_table = scorers_of([model, self._fallback], policy.budget)
        self._context = Context(
            run=run,
            leg=Leg.blank(),
            scorers=scorers,
            step_table=step_table,
            traffic=model.traffic,
            observation=new_observation(),
            layers=Layers.blank(),
            tadfm_work=Work.blank(),
            changes=Changes.blank(),
            step=Fix.blank(),
            chart=model.chart,
            exempt=np.array(sorted(policy.exempt), np.int64),
            zones=policy.zones.index,
            touched=Touch.table(MAX_TOUCHED),
            ahead=Fix.blank(),
            listings=policy.watch_list.listings,
            ports=ports().table,
            **{name: raw(buffer) for name, buffer in self._buffers.items()},
        )

    def use_watch_list(self, watch_list: WatchList) -> None:
        self._policy = replace(self._policy, watch_list=watch_list)
        self.use_model(self.model)

    @property
    def active_tracks(self) -> int:
        return int(np.count_nonzero(self._fleet.entries["open"] & ~self._fleet.entries["lost"]))

    def process(self, reports: Table) -> Output:
        rows, run, done = raw(np.require(reports, requirements=["C", "W"])), self._run, 0
        parts: dict[str, list[Table]] = {name: [] for name in _OUTPUTS}
        while done < len(rows):
            done = advance(self._context, self._fleet, rows, done)
            for name, buffer in self._buffers.items():
                if filled := run[name]:
                    parts[name].append(joined([buffer[:filled]], buffer.dtype))
                    run[name] = 0
            if done < len(rows) and self._fleet.entries["open"].all():
                self._fleet = grown(self._fleet)
                self._stored_keys = np.pad(self._stored_keys, (0, len(self._stored_keys)))
        steps, minutes, segments, tracks, events, activities = (
            parts[name][0] if len(parts[name]) == 1 else joined(parts[name], dtype)
            for name, (dtype, _) in _OUTPUTS.items()
        )
        segments, tracks = _in_log_order(segments), _in_log_order(tracks)
        if run["scoring"] and len(tracks):
            rank_tracks(tracks, self.model, self._fallback)
        told = alerts_of(events, tracks, self._setting), activities_of(activities, self._setting)
        output = Output(steps, segments, tracks, minutes, *told)
        output.dropped.update({reason: int(n) for reason, n in zip(DROP_REASONS, run["dropped"], strict=True) if n})
        run["dropped"] = 0
        return output

    def _keys(self, rows: Table) -> Table:
        tracks = self._fleet.tracks
        return tracks["mmsi"][rows].astype(np.int64) * MAX_TRACKS_PER_MMSI + tracks["slot"][rows]

    def _states(self, rows: Table) -> list[bytes]:
        return [encode_state(self._fleet.memory[row].tobytes()) for row in rows.tolist()]

    def snapshot(self) -> list[bytes]:
        rows = np.flatnonzero(self._fleet.entries["open"])
        return self._states(rows[np.argsort(self._keys(rows))])

    def take_changes(self) -> dict[int, bytes | None]:
        """The state of each track that has changed since the last call, by a lasting key; None if it has ended."""
        entries = self._fleet.entries
        rows = np.flatnonzero(entries["changed"])
        entries["changed"][rows] = False
        changes: dict[int, bytes | None] = dict.fromkeys(filter(None, self._stored_keys[rows].tolist()))
        self._stored_keys[rows] = 0
        rows = rows[entries["open"][rows]]
        self._stored_keys[rows] = self._keys(rows)
        return changes | dict(zip(self._stored_keys[rows].tolist(), self._states(rows), strict=True))

    def restore(self, states: Iterable[bytes]) -> None:
        states = list(states)
        fleet = new_fleet(max(_FIRST_CAPACITY, len(states) * 5 // 4))
        fleet.memory[: len(states)] = decode_states(states, self._policy.zones)
        adopt(fleet, len(states))
        schedule_all(fleet)
        self._fleet, self._stored_keys = fleet, np.zeros(len(fleet.entries), np.int64)
        self._stored_keys[: len(states)] = self._keys(np.arange(len(states)))


def warm_up() -> None:
    """Loads the compiled engine, or on first use compiles it, which takes about a minute."""
    engine, tick = Engine(), np.zeros(1, REPORT)
    tick["kind"] = TICK
    engine.restore([])
    engine.process(tick)
