"""The stores that questions are put to: those of a state folder, or temporary ones filled from recorded traffic."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wakeline.archive import Archive
from wakeline.base.ahead import made_ahead
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.questions.records import Records, records_in
from wakeline.consumers.store import tracks
from wakeline.models.model import Model
from wakeline.stream.engine import ALL_CORES, Engine
from wakeline.stream.policy import Policy


def state_folder_of(sources: Sequence[Any]) -> Path | None:
    folders = [Path(each) for each in sources if isinstance(each, str) and Path(each, tracks.FILE).is_file()]
    if folders and len(sources) > 1:
        raise WakelineError(f"{folders[0]} is a state folder, so give it alone")
    return folders[0] if folders else None


@contextmanager
def temporary_records() -> Iterator[Records]:
    with tempfile.TemporaryDirectory(prefix="wakeline-") as folder, records_in(Path(folder), owner=True) as records:
        yield records


def keeping(log: Iterable[Table], records: Records) -> Iterator[Table]:
    """Passes the log on, and stores its tracks."""
    for reports in log:
        records.tracks.gather(reports)
        records.tracks.store()
        yield reports


@contextmanager
def replayed(archive: Archive, model: Model | None, policy: Policy) -> Iterator[Records]:
    with temporary_records() as records:
        for output in Engine(model, policy, cores=ALL_CORES).process_all(made_ahead(keeping(archive.log(), records))):
            records.tracks.add_rivals(output.rivals)
            records.activities.add(output.activities)
            records.history.add(output.alerts, synced=False)
        yield records
