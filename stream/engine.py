"""The one engine behind `score`, `train`, `run` and `worker`."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import compress

import numba
import numpy as np

from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.base.toolkit.record_ops import raw
from wakeline.models.model import Model, starter_model
from wakeline.models.scoring import rank_tracks, scorers_of
from wakeline.models.sea.ports import ports
from wakeline.stream.activities.cloud_events import activities_of
from wakeline.stream.alerts.cloud_events import alerts_of
from wakeline.stream.behaviours.registry import BEHAVIOURS
from wakeline.stream.core.behaviour import Setting
from wakeline.stream.core.context import DROP_REASONS
from wakeline.stream.core.share import OUTPUTS, Found, Share
from wakeline.stream.core.stored import mmsi_of, up_to_date
from wakeline.stream.log.partitions import partition_of, rows_by_partition
from wakeline.stream.log.records import REPORT, TICK
from wakeline.stream.output import Output
from wakeline.stream.policy import Policy
from wakeline.stream.watch_list import WatchList

ALL_STEPS, NO_STEPS = 0.0, np.inf
ALL_CORES = min(4, numba.config.NUMBA_DEFAULT_NUM_THREADS)  # one sequencer cannot keep more of them busy
_WORTH_THREADS = 1000  # reports
_BATCHES_AHEAD = 2


def _in_log_order(table: Table) -> Table:
    """A tick visits tracks in the order of their rows, which depends on history; the output must not."""
    return take(table, np.lexsort((table["track"], table["mmsi"], table["row"]))) if len(table) > 1 else table


class Engine:
    """The same reports give the same output, in any batches, on any number of cores, and across a restore."""

    def __init__(
        self,
        model: Model | None = None,
        policy: Policy | None = None,
        step_interval_s: float = NO_STEPS,
        keep_minutes: bool = False,
        cores: int = 1,
    ) -> None:
        assert cores == 1 or not keep_minutes, "minutes do not say which row made them, so they cannot be merged"
        self._policy, self._shares = policy or Policy(), [Share() for _ in range(cores)]
        for run in (share.run for share in self._shares):
            run["step_interval"], run["keep_minutes"] = step_interval_s, keep_minutes
            run["muted"] = sum(1 << each.kind.code for each in BEHAVIOURS if each.name in self._policy.muted)
        self.use_model(model)

    def use_model(self, model: Model | None) -> None:
        """Running tracks carry on under the new model. With none, the starter is used."""
        self.model = model = model or starter_model()
        self._fallback = starter_model() if model.has_area else model
        self._setting, policy = Setting(model, self._policy), self._policy
        scorers, step_table = scorers_of([model, self._fallback], policy.budget)
        for share in self._shares:
            share.run["learned"], share.run["scoring"] = model.has_area, bool(model.facts)
            share.use(
                scorers=scorers,
                step_table=step_table,
                traffic=model.traffic,
                chart=model.chart,
                exempt=np.array(sorted(policy.exempt), np.int64),
                zones=policy.zones.index,
                listings=policy.watch_list.listings,
                ports=ports().table,
            )

    def use_watch_list(self, watch_list: WatchList) -> None:
        self._policy = replace(self._policy, watch_list=watch_list)
        self.use_model(self.model)

    @property
    def active_tracks(self) -> int:
        return sum(share.active_tracks for share in self._shares)

    def _tasks(self, reports: Table) -> list[Callable[[], Found]]:
        shared_out = zip(self._shares, rows_by_partition(reports, len(self._shares)), strict=True)
        reports = raw(np.require(reports, requirements=["C", "W"]))
        return [partial(share.follow, reports, rows) for share, rows in shared_out]

    def process(self, reports: Table) -> Output:
        (output,) = self.process_all([reports])
        return output

    def process_all(self, log: Iterable[Table]) -> Iterator[Output]:
        """One output for each batch. The engine works some batches ahead, so that no core waits for another."""
        coming: deque[list[Future[Found]]] = deque()
        with ExitStack() as stack:
            threads = [stack.enter_context(ThreadPoolExecutor(1)) for _ in self._shares]
            for reports in log:
                if not coming and (len(threads) == 1 or len(reports) < _WORTH_THREADS):
                    yield self._output([task() for task in self._tasks(reports)])
                    continue
                coming.append([thread.submit(task) for thread, task in zip(threads, self._tasks(reports), strict=True)])
                if len(coming) > _BATCHES_AHEAD:
                    yield self._output([each.result() for each in coming.popleft()])
            while coming:
                yield self._output([each.result() for each in coming.popleft()])

    def _output(self, found: list[Found]) -> Output:
        pieces = {name: [piece for each in found for piece in each.pieces[name]] for name in OUTPUTS}
        steps, minutes, segments, tracks, events, activities = (
            pieces[name][0] if len(pieces[name]) == 1 else joined(pieces[name], dtype)
            for name, (dtype, _) in OUTPUTS.items()
        )
        if len(found) > 1:
            steps = take(steps, np.argsort(steps["row"], kind="stable"))
        segments, tracks = _in_log_order(segments), _in_log_order(tracks)
        if self.model.facts and len(tracks):
            rank_tracks(tracks, self.model, self._fallback)
        told = alerts_of(events, tracks, self._setting), activities_of(activities, self._setting)
        dropped = zip(DROP_REASONS, np.sum([each.dropped for each in found], axis=0).tolist(), strict=True)
        return Output(steps, segments, tracks, minutes, *told, +Counter(dict(dropped)))

    def open_episodes(self) -> set[str]:
        """Their ids."""
        return {episode for share in self._shares for episode in share.open_episodes()}

    def take_changes(self) -> dict[int, bytes | None]:
        """The state of each track that has changed since the last call, by a lasting key; None if it has ended."""
        return {key: state for share in self._shares for key, state in share.take_changes().items()}

    def restore(self, stored: Iterable[bytes]) -> None:
        states = [up_to_date(state, self._policy.zones) for state in stored]
        homes = partition_of(np.array(list(map(mmsi_of, states)), np.uint32), len(self._shares))
        for number, share in enumerate(self._shares):
            share.restore(list(compress(states, homes == number)))


def warm_up() -> None:
    """Loads the compiled engine, or on first use compiles it, which takes about half a minute."""
    engine, tick = Engine(), np.zeros(1, REPORT)
    tick["kind"] = TICK
    engine.restore([])
    engine.process(tick)
