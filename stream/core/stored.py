"""A vessel's state as bytes, for Redis and the state folder: a version, and then its row less the unused episodes."""

from collections.abc import Sequence

import numpy as np

from wakeline.models.arrays import Table
from wakeline.stream.alerts.kinds import Episode
from wakeline.stream.core import migration
from wakeline.stream.core.hooks import TrackRow
from wakeline.stream.errors import WakelineError
from wakeline.stream.zones import Zones

STATE_VERSION = 2
_MARK = STATE_VERSION.to_bytes(2, "little")
_EPISODES, _COUNT = TrackRow.span("episodes"), TrackRow.span("open_episodes").start
_SIZE = TrackRow.dtype.itemsize


def _unused(row: bytes) -> range:
    return range(_EPISODES.start + row[_COUNT] * Episode.dtype.itemsize, _EPISODES.stop)


def encode_state(row: bytes) -> bytes:
    unused = _unused(row)
    return _MARK + row[: unused.start] + row[unused.stop :]


def _whole_row(stored: bytes, zones: Zones) -> bytes:
    version, row = int.from_bytes(stored[:2], "little"), stored[2:]
    if version > STATE_VERSION:
        raise WakelineError(f"the stored tracks have format {version}, which needs a newer Wakeline")
    if version == 1 and len(row) == migration.VERSION_1.itemsize:
        return migration.from_version_1(row, zones)
    if version == STATE_VERSION and len(row) > _COUNT:
        unused = _unused(row)
        if unused.start <= unused.stop and len(row) + len(unused) == _SIZE:
            return row[: unused.start] + bytes(len(unused)) + row[unused.start :]
    raise WakelineError("a stored track is damaged")


def decode_states(states: Sequence[bytes], zones: Zones) -> Table:
    """Whole rows of today's layout, as bytes."""
    return np.frombuffer(b"".join(_whole_row(state, zones) for state in states), np.uint8).reshape(-1, _SIZE)
