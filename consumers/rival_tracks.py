"""The fixes that the engine put on rival tracks, as lines."""

from collections.abc import Iterator

import numpy as np

from wakeline.base.toolkit.arrays import Table, take
from wakeline.stream.core.state import Doubt

_DISPLACED_EVERY_S = 60


def thinned_rivals(rivals: Table) -> Table:
    """Spoofing can displace thousands of ships for hours, and a fix a minute shows where to."""
    keys = np.column_stack([rivals["mmsi"], rivals["time"] // _DISPLACED_EVERY_S])
    wanted = rivals["doubt"] != Doubt.DISPLACED
    displaced = np.flatnonzero(~wanted)
    wanted[displaced[np.unique(keys[displaced], axis=0, return_index=True)[1]]] = True
    return take(rivals, wanted)


def rival_lines(rivals: Table) -> Iterator[Table]:
    """The fixes of each track with one doubt, in time order."""
    rivals = take(rivals, np.lexsort((rivals["time"], rivals["doubt"], rivals["track"], rivals["mmsi"])))
    changed = sum(np.diff(rivals[name].astype(np.int64)) != 0 for name in ("mmsi", "track", "doubt"))
    return filter(len, np.split(rivals, 1 + np.flatnonzero(changed)))
