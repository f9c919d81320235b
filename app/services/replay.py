"""How far `run` has got through its files, so that an interrupted replay carries on where it stopped."""

from typing import Any

import numpy as np

from wakeline.base.toolkit.arrays import Table, only
from wakeline.consumers.store.state_folder import StateFolder
from wakeline.producers.sequencing.sorting import SortedMessages
from wakeline.stream.log.feeds import FILES, feed_id
from wakeline.stream.log.records import REPORT, RowKind, end_marks

_SLICE_S = 900  # of event time: the console must see an alert while it still has the track that led to it


def _are_the_same(files: SortedMessages, notes: dict[str, Any], folder: StateFolder) -> bool:
    if "digest" in notes:
        return bool(notes["digest"] == files.digest)
    # Version 1's digest was of rows in another layout, so its files are known by the last fix that it recorded.
    recorded = folder.last_recorded()
    fields = ["time", "mmsi", "lat", "lon"]
    last = recorded[recorded["kind"] == RowKind.POSITION][fields][-1:].tolist()
    return any(fix in block[block["time"] == fix[0]][fields].tolist() for fix in last for block in files)


class Replay:
    """Its notes are kept in the folder's `progress`, which is stored with the tracks."""

    def __init__(self, files: SortedMessages | None, folder: StateFolder) -> None:
        earlier = folder.progress.pop("replay", None)
        same_files = bool(earlier and files and _are_the_same(files, earlier, folder))
        interrupted = bool(earlier and not earlier["ended"])
        resumed = interrupted and same_files
        time, again = (earlier["time"], earlier["again"]) if resumed else (0.0, same_files)
        self._notes: dict[str, Any] = {"time": time, "ended": False, "again": again}
        self.resume_from: float = time
        # Other files were left unfinished, and nothing else would end their tracks.
        abandoned = interrupted and not same_files
        self.leftover_marks = end_marks([feed_id(FILES)], earlier["time"]) if abandoned else np.empty(0, REPORT)
        if files:
            self._notes["digest"], folder.progress["replay"] = files.digest, self._notes

    @property
    def is_repeat(self) -> bool:
        """These files have been played to their end before, so the recording has them."""
        return bool(self._notes["again"])

    def unplayed(self, log: Table) -> list[Table]:
        """The rows that are still to be scored, in slices. A chunk of a file never ends in the middle of an instant."""
        log = only(log, (log["known"] > self.resume_from) | (log["kind"] == RowKind.END))
        if not len(log):
            return []
        self._notes |= {"time": float(log["known"][-1]), "ended": bool(log["kind"][-1] == RowKind.END)}
        return np.split(log, np.flatnonzero(np.diff(log["known"] // _SLICE_S)) + 1)
