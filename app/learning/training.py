"""Training: the engine turns a log into features, exactly as it does when scoring, and a model is fitted to them."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wakeline.base.text import iso_time
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.learning.confirmed import Stretch, without
from wakeline.learning.land import inland
from wakeline.learning.libraries import HOW_TO_INSTALL, can_train
from wakeline.models.errors import TooLittleTraffic
from wakeline.models.lessons import Lessons
from wakeline.models.minute import Minute
from wakeline.models.model import Model, starter_model
from wakeline.producers.progress import shows_progress, stages
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import end_marks
from wakeline.stream.output import SEGMENT, TRACK, Output

logger = logging.getLogger(__name__)

MAX_MINUTES = 2_500_000
_PROGRESS_S = 5.0


class _TrackSample:
    """Keeps whole tracks, and half as many each time that there are too many minutes."""

    def __init__(self, max_minutes: int) -> None:
        self._max_minutes = max_minutes
        self.share = 1.0
        self._tables: dict[np.dtype, list[Table]] = {Minute.dtype: [], SEGMENT: [], TRACK: []}

    def _kept(self, table: Table) -> Table:
        if self.share == 1:
            return table
        mixed = (table["track"].astype(np.uint64) * 31 + table["mmsi"]) * np.uint64(0x9E3779B97F4A7C15)
        return take(table, mixed / 2.0**64 < self.share)

    def add(self, *tables: Table) -> None:
        for table in tables:
            self._tables[table.dtype].append(self._kept(table))
        while sum(map(len, self._tables[Minute.dtype])) > self._max_minutes:
            self.share /= 2
            self._tables = {dtype: list(map(self._kept, parts)) for dtype, parts in self._tables.items()}

    def sorted(self, dtype: np.dtype, time_field: str) -> Table:
        table = joined(self._tables.pop(dtype), dtype)
        return take(table, np.lexsort((table[time_field], table["track"], table["mmsi"])))


def outputs_of(engine: Engine, log: Iterable[Table]) -> Iterator[Output]:
    """The whole log, and then the end of every feed in it."""
    feeds, count, logged_at = set[int](), 0, time.monotonic()
    for reports in log:
        yield engine.process(reports)
        feeds.update(np.unique(reports["feed"]).tolist())
        count += len(reports)
        if len(reports) and time.monotonic() - logged_at > _PROGRESS_S and not shows_progress():
            logged_at = time.monotonic()
            logger.info("Following tracks: %s reports, up to %s", f"{count:,}", iso_time(reports["time"][-1]))
    yield engine.process(end_marks(sorted(feeds)))


def gather_lessons(
    logs: Iterable[Iterable[Table]], max_minutes: int = MAX_MINUTES, confirmed: Sequence[Stretch] = ()
) -> Lessons:
    """Each log is whole for its own vessels, as a Kafka partition's is."""
    sample = _TrackSample(max_minutes)
    for log in logs:
        for output in outputs_of(Engine(Model(), keep_minutes=True), log):
            moving = take(output.segments, ~np.isnan(output.segments["features"][:, 0]))
            tables = (output.minutes, "time", "time"), (moving, "start", "end"), (output.tracks, "start", "end")
            sample.add(*(without(confirmed, *each) for each in tables))
    if sample.share < 1:
        logger.info("That is more than is needed, so one track in %d is used", 1 / sample.share)
    return Lessons(sample.sorted(Minute.dtype, "time"), sample.sorted(SEGMENT, "start"), sample.sorted(TRACK, "start"))


def train_model(
    logs: Iterable[Iterable[Table]], seed: int = 0, starter: bool = False, confirmed: Sequence[Stretch] = ()
) -> Model:
    if confirmed:
        logger.info("Leaving out %s stretches that officers confirmed", f"{len(confirmed):,}")
    lessons = gather_lessons(logs, confirmed=confirmed)
    lessons.check()
    from wakeline.models.fitting import STAGES, fit_model  # torch and pgmpy take seconds to import

    with stages("Learning", STAGES) as stage_done:
        return fit_model(lessons, seed, None if starter else inland, stage_done)


def learned_or_starter(logs: Iterable[Iterable[Table]], seed: int = 0) -> tuple[Model, str | None]:
    """With the reason, if it is the starter."""
    if not can_train():
        return starter_model(), f"to learn these waters, {HOW_TO_INSTALL}"
    try:
        return train_model(logs, seed), None
    except TooLittleTraffic as error:
        return starter_model(), f"there is {error}"
