"""A vessel's state as bytes, for Redis and the state folder: a header, its row, its findings and its episodes.

One more value is stored beside the states: their layout. They are read by field name through it, so a field can be
added or removed with no other change. A store has one layout, since all its states are written again with a new one.
"""

import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.layouts import read_layouts, write_layouts
from wakeline.base.toolkit.records import Record, restored
from wakeline.stream.alerts.kinds import Episode, Finding
from wakeline.stream.core import migration
from wakeline.stream.core.hooks import TrackRow
from wakeline.stream.core.state import MAX_FINDINGS, EpisodeList
from wakeline.stream.zones import Zones

STATE_VERSION = 3
_HEADER = struct.Struct("<HIBB")  # the version, the layout's checksum, and the numbers of findings and episodes
_IS_LAYOUT = 255  # in place of those numbers
_PARTS: dict[str, type[Record]] = {"row": TrackRow, "finding": Finding, "episode": Episode}
_DESCRIBED = write_layouts({name: record.dtype for name, record in _PARTS.items()})
_CHECKSUM = zlib.crc32(_DESCRIBED)
LAYOUT_KEY, LAYOUT = -1, _HEADER.pack(STATE_VERSION, _CHECKSUM, _IS_LAYOUT, _IS_LAYOUT) + _DESCRIBED

_ROW, _FINDING, _EPISODE = (record.dtype.itemsize for record in _PARTS.values())
_LIST, _EPISODES_AT = EpisodeList.dtype.itemsize, EpisodeList.span("episodes").start
_LINK = TrackRow.span("episodes_at")  # an address, which is stored as zero
_COUNTS, _MMSI = TrackRow.span("open_findings").start, _HEADER.size + TrackRow.span("mmsi").start
_AT_ONCE = 1000


def _flat(table: Table) -> memoryview:
    return table.reshape(-1).view(np.uint8).data


def encode_states(memory: Table, lists: Table, rows: Table) -> Iterator[bytes]:
    whole, apart, start = _flat(memory), _flat(lists), _HEADER.pack(STATE_VERSION, _CHECKSUM, 0, 0)[:-2]
    no_link = bytes(len(_LINK))
    assert not _LINK.start
    for row in rows.tolist():
        at, first = row * _ROW, row * _LIST
        findings, episodes = counts = whole[at + _COUNTS : at + _COUNTS + 2]
        state = b"".join((start, counts, no_link, whole[at + _LINK.stop : at + _ROW]))
        if findings:
            second = first + _EPISODES_AT
            state = b"".join(
                (state, apart[first : first + findings * _FINDING], apart[second : second + episodes * _EPISODE])
            )
        yield state


def decode_states(states: Sequence[bytes], memory: Table, lists: Table) -> None:
    """Into the first rows."""
    whole, apart = _flat(memory), _flat(lists)
    for row, state in enumerate(states):
        stored, first = memoryview(state)[_HEADER.size :], row * _LIST
        whole[row * _ROW : (row + 1) * _ROW] = stored[:_ROW]
        if size := state[_HEADER.size - 2] * _FINDING:
            episodes = stored[_ROW + size :]
            apart[first : first + size] = stored[_ROW : _ROW + size]
            apart[first + _EPISODES_AT : first + _EPISODES_AT + len(episodes)] = episodes


def mmsi_of(state: bytes) -> int:
    return int.from_bytes(state[_MMSI : _MMSI + 4], "little")


def _damaged() -> WakelineError:
    return WakelineError("a stored track is damaged")


def _sizes(state: bytes, layout: Mapping[str, np.dtype]) -> list[int]:
    """Of its three parts."""
    _, _, findings, episodes = _HEADER.unpack_from(state)
    sizes = [count * layout[name].itemsize for name, count in zip(_PARTS, (1, findings, episodes), strict=True)]
    if not episodes <= findings <= MAX_FINDINGS or _HEADER.size + sum(sizes) != len(state):
        raise _damaged()
    return sizes


def _by_field_name(states: Sequence[bytes], layout: Mapping[str, np.dtype]) -> tuple[Table, Table]:
    size, lists = layout["row"].itemsize, EpisodeList.table(len(states))
    for state, own in zip(states, lists, strict=True):
        findings = _sizes(state, layout)[1]
        rest = state[_HEADER.size + size :]
        for name, content in (("finding", rest[:findings]), ("episode", rest[findings:])) if findings else ():
            table = restored(np.frombuffer(content, layout[name]), _PARTS[name])
            own[f"{name}s"][: len(table)] = table
    rows = np.frombuffer(b"".join(state[_HEADER.size : _HEADER.size + size] for state in states), layout["row"])
    return restored(rows, TrackRow), lists


def up_to_date(stored: Iterable[bytes], zones: Zones) -> tuple[list[bytes], bool]:
    """The states in today's layout, and whether any had another. Or a refusal."""
    layouts, alike = {_CHECKSUM: _DESCRIBED}, defaultdict(list)
    for value in stored:
        version = int.from_bytes(value[:2], "little")
        if version > STATE_VERSION:
            raise WakelineError(f"the stored tracks have format {version}, which needs a newer Wakeline")
        if not version or len(value) < _HEADER.size:
            raise _damaged()
        _, checksum, findings, _ = _HEADER.unpack_from(value)
        if version == STATE_VERSION and findings == _IS_LAYOUT:
            layouts[zlib.crc32(value[_HEADER.size :])] = value[_HEADER.size :]
        else:
            alike[version, checksum if version == STATE_VERSION else 0].append(value)
    states, todays = alike.pop((STATE_VERSION, _CHECKSUM), []), read_layouts(_DESCRIBED)
    for state in states:
        _sizes(state, todays)
    for (version, checksum), others in alike.items():
        if version == STATE_VERSION and checksum not in layouts:
            raise _damaged()
        for first in range(0, len(others), _AT_ONCE):
            some = others[first : first + _AT_ONCE]
            try:
                rows, lists = (
                    _by_field_name(some, read_layouts(layouts[checksum]))
                    if version == STATE_VERSION
                    else migration.from_released(some, version, zones)
                )
            except (ValueError, LookupError) as error:
                raise _damaged() from error
            states += encode_states(rows, lists, np.arange(len(rows)))
    return states, bool(alike)
