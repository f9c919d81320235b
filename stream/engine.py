"""The one engine behind `score`, `train`, `run` and `worker`."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import TypeVar

import numba
import numpy as np

from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.base.toolkit.record_ops import raw
from wakeline.models.model import Model, starter_model
from wakeline.models.scoring import scorers_of, summarise_tracks
from wakeline.stream.activities.cloud_events import activities_of
from wakeline.stream.alerts.cloud_events import alerts_of
from wakeline.stream.alerts.withdrawing import is_groundless
from wakeline.stream.behaviours.registry import BEHAVIOURS, BY_CODE
from wakeline.stream.core.behaviour import Setting
from wakeline.stream.core.context import DROP_REASONS, EXCUSED_ACTIVITIES, LIMITS
from wakeline.stream.core.shard import OUTPUTS, Shard, ShardOutput
from wakeline.stream.core.state import DOUBTS
from wakeline.stream.core.stored import LAYOUT, LAYOUT_KEY, mmsi_of, up_to_date
from wakeline.stream.excuses.table import EXCUSE_OF_CODE
from wakeline.stream.log.partitions import partition_of, rows_by_partition
from wakeline.stream.log.records import REPORT, RowKind
from wakeline.stream.output import Output
from wakeline.stream.policy import Policy

ALL_STEPS, NO_STEPS = 0.0, np.inf
ALL_CORES = min(4, numba.config.NUMBA_DEFAULT_NUM_THREADS)  # one sequencer cannot keep more of them busy
_WORTH_THREADS = 1000  # reports
_BATCHES_AHEAD = 2
_Name = TypeVar("_Name")


def _in_log_order(table: Table) -> Table:
    """A tick visits tracks in the order of their rows, which depends on history; the output must not."""
    return take(table, np.lexsort((table["track"], table["mmsi"], table["row"]))) if len(table) > 1 else table


def _named(names: Sequence[_Name], counts: Table) -> dict[_Name, int]:
    return {name: count for name, count in zip(names, counts.tolist(), strict=True) if count}


def _count(output: Output, results: list[ShardOutput]) -> None:
    output.doubted.update(_named(DOUBTS, np.bincount(output.rivals["doubt"], minlength=len(DOUBTS))))
    for each in results:
        output.dropped.update(_named(DROP_REASONS, each.dropped))
        output.cut.update(_named(LIMITS, each.cut))
        for counts in (output.excused, output.excused_alone):
            counts.update(_named(EXCUSED_ACTIVITIES, each.unrecorded))
        for which, kind, code in zip(*np.nonzero(each.excused), strict=True):
            counts = output.excused_alone if which else output.excused
            counts[BY_CODE[kind].name, EXCUSE_OF_CODE[code].name] += int(each.excused[which, kind, code])


class Engine:
    """The same reports give the same output, in any batches, on any number of cores, and across a restore."""

    def __init__(
        self,
        model: Model | None = None,
        policy: Policy | None = None,
        step_interval_s: float = NO_STEPS,
        keep_minutes: bool = False,
        cores: int = 1,
        forecast_interval_s: float = np.inf,
    ) -> None:
        assert cores == 1 or not keep_minutes, "minutes do not say which row made them, so they cannot be merged"
        self._policy, self._shards = policy or Policy(), [Shard() for _ in range(cores)]
        for run in (shard.run for shard in self._shards):
            run["step_interval"], run["keep_minutes"] = step_interval_s, keep_minutes
            run["forecast_interval"] = forecast_interval_s
            run["muted"] = sum(1 << each.kind.code for each in BEHAVIOURS if each.name in self._policy.muted)
        self._layout_changes: dict[int, bytes | None] = {LAYOUT_KEY: LAYOUT}
        self.use_model(model)

    def use_model(self, model: Model | None) -> None:
        """Running tracks carry on under the new model. With none, the starter is used."""
        self.model = model = model or starter_model()
        self._fallback = starter_model() if model.has_area else model
        self._setting, policy = Setting(model, self._policy), self._policy
        scorers, step_table = scorers_of([model, self._fallback], policy.budget)
        for shard in self._shards:
            shard.run["learned"], shard.run["scoring"] = model.has_area, bool(model.facts)
            shard.use(
                scorers=scorers,
                step_table=step_table,
                traffic=model.traffic,
                chart=model.chart,
                routes=model.routes,
                exempt=np.array(sorted(policy.exempt), np.int64),
                zones=policy.zones.index,
                listings=policy.watch_list.listings,
                routines=policy.routines.index,
            )

    def use_policy(self, policy: Policy) -> None:
        """Running tracks carry on under other zones, routines and watch list."""
        self._policy = replace(policy, zones=policy.zones.replacing(self._policy.zones))
        self.use_model(self.model)
        for shard in self._shards:
            shard.withdraw(partial(is_groundless, policy))

    @property
    def active_tracks(self) -> int:
        return sum(shard.active_tracks for shard in self._shards)

    def _tasks(self, reports: Table) -> list[Callable[[], ShardOutput]]:
        per_shard = zip(self._shards, rows_by_partition(reports, len(self._shards)), strict=True)
        reports = raw(np.require(reports, requirements=["C", "W"]))
        return [partial(shard.follow, reports, rows) for shard, rows in per_shard]

    def process(self, reports: Table) -> Output:
        (output,) = self.process_all([reports])
        return output

    def process_all(self, log: Iterable[Table]) -> Iterator[Output]:
        """One output for each batch. The engine works some batches ahead, so that no core waits for another."""
        coming: deque[list[Future[ShardOutput]]] = deque()
        with ExitStack() as stack:
            threads = [stack.enter_context(ThreadPoolExecutor(1)) for _ in self._shards]
            for reports in log:
                if not coming and (len(threads) == 1 or len(reports) < _WORTH_THREADS):
                    yield self._output([task() for task in self._tasks(reports)])
                    continue
                coming.append([thread.submit(task) for thread, task in zip(threads, self._tasks(reports), strict=True)])
                if len(coming) > _BATCHES_AHEAD:
                    yield self._output([each.result() for each in coming.popleft()])
            while coming:
                yield self._output([each.result() for each in coming.popleft()])

    def _output(self, found: list[ShardOutput]) -> Output:
        pieces = {name: [piece for each in found for piece in each.pieces[name]] for name in OUTPUTS}
        steps, minutes, segments, tracks, rivals, outsets, events, activities = (
            pieces[name][0] if len(pieces[name]) == 1 else joined(pieces[name], dtype)
            for name, (dtype, _) in OUTPUTS.items()
        )
        if len(found) > 1:
            steps, rivals = (take(each, np.argsort(each["row"], kind="stable")) for each in (steps, rivals))
        segments, tracks = _in_log_order(segments), _in_log_order(tracks)
        if self.model.facts and len(tracks):
            summarise_tracks(tracks, self.model, self._fallback)
        output = Output(steps, segments, tracks, minutes, rivals, np.sort(outsets, order=["issued", "mmsi", "lat"]))
        _count(output, found)
        output.alerts = alerts_of(events, tracks, self._setting, output)
        output.activities = activities_of(activities, self._setting)
        return output

    def open_episodes(self) -> set[str]:
        """Their ids."""
        return {episode for shard in self._shards for episode in shard.open_episodes()}

    def take_changes(self) -> dict[int, bytes | None]:
        """The state of each track that has changed since the last call, by a lasting key; None if it has ended.

        With the first of them comes their layout, under a key of its own.
        """
        changes = {key: state for shard in self._shards for key, state in shard.take_changes().items()}
        if changes:
            changes, self._layout_changes = changes | self._layout_changes, {}
        return changes

    def restore(self, stored: Iterable[bytes]) -> None:
        states, outdated = up_to_date(stored, self._policy.zones)
        homes = partition_of(np.array(list(map(mmsi_of, states)), np.uint32), len(self._shards))
        for number, shard in enumerate(self._shards):
            shard.restore(list(compress(states, homes == number)), outdated)


def warm_up() -> None:
    """Loads the compiled engine, or on first use compiles it, which takes about a minute."""
    engine, tick = Engine(), np.zeros(1, REPORT)
    tick["kind"] = RowKind.TICK
    engine.restore([])
    engine.process(tick)
