"""An investigator's questions on recorded traffic or a state folder, for the commands and for Python alike."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wakeline.archive import Archive
from wakeline.base.errors import WakelineError
from wakeline.consumers.questions.case_file import case_file
from wakeline.consumers.questions.records import Records, records_in
from wakeline.consumers.results.sketch import ZoneShapes
from wakeline.consumers.store.orders import watched_in
from wakeline.learning.vessel_story import find_vessel
from wakeline.models.model import Model
from wakeline.producers.reading import ReadOptions
from wakeline.recorded import replayed, state_folder_of
from wakeline.stream.policy import Policy

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inquiry:
    sources: Sequence[Any]
    reading: ReadOptions
    since: float | None
    until: float | None
    model: Model | Path | None = None
    policy: Policy = field(default_factory=Policy)

    def __post_init__(self) -> None:
        if self.since is not None and self.until is not None and self.since > self.until:
            raise WakelineError("the period ends before it begins")

    @contextmanager
    def records(self) -> Iterator[Records]:
        if folder := state_folder_of(self.sources):
            with records_in(folder) as records:
                yield records
        else:
            model = Model.load(self.model) if isinstance(self.model, Path) else self.model
            with replayed(archive := Archive(self.sources, self.reading, None), model, self.policy) as records:
                logger.info("%s", archive.tally)
                yield records

    def case_file(self, vessel: int | str) -> str:
        folder, zones = state_folder_of(self.sources), self.policy.zones
        watched = watched_in(folder) if folder else []
        with self.records() as records:
            mmsi = find_vessel(records.tracks, vessel) if isinstance(vessel, str) else int(vessel)
            return case_file(records, mmsi, self.since, self.until, ZoneShapes(zones.names, zones.geometries), watched)
