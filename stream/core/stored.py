"""A vessel's state as bytes, for Redis and the state folder: a version, and its row with its open episodes inside."""

from collections.abc import Iterator, Sequence

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.stream.alerts.kinds import Episode
from wakeline.stream.core import migration
from wakeline.stream.core.hooks import TrackRow
from wakeline.stream.core.state import MAX_EPISODES
from wakeline.stream.zones import Zones

STATE_VERSION = 2
_MARK = STATE_VERSION.to_bytes(2, "little")
_ROW, _EPISODE = TrackRow.dtype.itemsize, Episode.dtype.itemsize
_LINK, _COUNT = TrackRow.span("episodes_at"), TrackRow.span("open_episodes").start  # the episodes take the link's place
_LEAST = len(_MARK) + _ROW - len(_LINK)
_MMSI_FROM_END = TrackRow.span("mmsi").start - _ROW


def _flat(table: Table) -> memoryview:
    return table.reshape(-1).view(np.uint8).data


def encode_states(memory: Table, episodes: Table, rows: Table) -> Iterator[bytes]:
    whole, lists = _flat(memory), _flat(episodes)
    for row in rows.tolist():
        at, first = row * _ROW, row * MAX_EPISODES * _EPISODE
        opened = lists[first : first + whole[at + _COUNT] * _EPISODE]
        yield b"".join((_MARK, whole[at : at + _LINK.start], opened, whole[at + _LINK.stop : at + _ROW]))


def up_to_date(state: bytes, zones: Zones) -> bytes:
    """The same state in today's version, or a refusal."""
    version = int.from_bytes(state[: len(_MARK)], "little")
    if version > STATE_VERSION:
        raise WakelineError(f"the stored tracks have format {version}, which needs a newer Wakeline")
    if version == 1 and len(state) == len(_MARK) + migration.VERSION_1.itemsize:
        return next(encode_states(*migration.from_version_1(state[len(_MARK) :], zones), np.arange(1)))
    if version == STATE_VERSION and len(state) >= _LEAST:
        count = state[len(_MARK) + _COUNT]
        if count <= MAX_EPISODES and len(state) == _LEAST + count * _EPISODE:
            return state
    raise WakelineError("a stored track is damaged")


def mmsi_of(state: bytes) -> int:
    return int.from_bytes(state[_MMSI_FROM_END : _MMSI_FROM_END + 4], "little")


def decode_states(states: Sequence[bytes], memory: Table, episodes: Table) -> None:
    """Into the first rows."""
    whole, lists = _flat(memory), _flat(episodes)
    for row, state in enumerate(states):
        at, first, size = row * _ROW, row * MAX_EPISODES * _EPISODE, len(state) - _LEAST
        stored = memoryview(state)[len(_MARK) :]
        whole[at : at + _LINK.start] = stored[: _LINK.start]
        lists[first : first + size] = stored[_LINK.start : _LINK.start + size]
        whole[at + _LINK.stop : at + _ROW] = stored[_LINK.start + size :]
