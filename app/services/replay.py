"""How far `run` has got through its files, so that an interrupted replay carries on where it stopped."""

from typing import Any

import numpy as np

from wakeline.producers.sequencing.sequencer import feed_id
from wakeline.producers.sequencing.sorting import SortedMessages
from wakeline.producers.sources import FILES
from wakeline.stream.log.records import END, REPORT, Table, end_marks, take

_SLICE_S = 900  # of event time: the console must see an alert while it still has the track that led to it


class Replay:
    """Its notes are kept in `progress`, which is stored with the tracks."""

    def __init__(self, files: SortedMessages | None, progress: dict[str, Any]) -> None:
        earlier = progress.pop("replay", None)
        same_files = bool(earlier and files and earlier["files"] == files.digest)
        interrupted = bool(earlier and not earlier["ended"])
        self.resumed = interrupted and same_files
        self._notes = earlier if self.resumed else {"time": 0.0, "ended": False, "again": same_files}
        self.resume_from: float = self._notes["time"]
        # Other files were left unfinished, and nothing else would end their tracks.
        abandoned = interrupted and not same_files
        self.leftover_marks = end_marks([feed_id(FILES)], earlier["time"]) if abandoned else np.empty(0, REPORT)
        if files:
            self._notes["files"], progress["replay"] = files.digest, self._notes

    @property
    def is_repeat(self) -> bool:
        """These files have been played to their end before, so the recording has them."""
        return bool(self._notes["again"])

    def unplayed(self, log: Table) -> list[Table]:
        """The rows that are still to be scored, in slices. A chunk of a file never ends in the middle of an instant."""
        log = take(log, (log["known"] > self.resume_from) | (log["kind"] == END))
        if not len(log):
            return []
        self._notes |= {"time": float(log["known"][-1]), "ended": bool(log["kind"][-1] == END)}
        return np.split(log, np.flatnonzero(np.diff(log["known"] // _SLICE_S)) + 1)
