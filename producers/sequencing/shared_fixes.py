"""How far apart two receivers' clocks are, by the fixes that both have heard."""

from dataclasses import dataclass, field
from statistics import median

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import kernel
from wakeline.base.toolkit.record_ops import raw
from wakeline.producers.messages import Message
from wakeline.producers.sequencing.stamping import fix_digest
from wakeline.stream.log.records import RowKind

Pair = tuple[int, int]  # of receivers, the lower number first

ZONE_STEP_S, MOST_ZONE_S = 900, 15 * 3600
_AGREEING_FIXES = _AGREEING_VESSELS = 3
_LIVE_FIXES, _FILE_FIXES = 15, 2000
_SEEMING_S = 60.0
_JITTER_S, _JITTER_SHARE, _MOST_JITTER_S = 2.0, 0.1, 30.0
_MOST_SAMPLED, _MOST_RECENT = 20_000, 100_000
_FROZEN = -1  # in place of a receiver: the vessel sends this fix again and again


@kernel
def _fix_keys(messages: Table, keys: Table) -> None:
    """Only a vessel that is moving never sends the same fix twice. Any other message keeps the key 0."""
    for index in range(len(messages)):
        message: Message = messages[index]
        if message.kind == RowKind.POSITION and message.sog > 1 and message.time > 0:
            keys[index] = np.int64(message.mmsi) << 32 | (fix_digest(message) * 2654435761 >> 16) & 0xFFFFFFFF


@dataclass
class SharedFixes:
    """It goes by the latest fixes of each pair. Live, no one vessel may have more than a few of them."""

    live: bool = False
    pairs: dict[Pair, list[tuple[int, float]]] = field(default_factory=dict)  # each fix's key, and its gap
    fixes: dict[int, tuple[int, float]] = field(default_factory=dict)  # who first heard each, and when
    older: dict[int, tuple[int, float]] = field(default_factory=dict)
    sample_one_in: int = 1

    def _note_gap(self, pair: Pair, key: int, gap_s: float) -> None:
        gaps = self.pairs.setdefault(pair, [])
        gaps.append((key, gap_s))
        if self.live and len(own := [each for each in gaps if each[0] >> 32 == key >> 32]) > _AGREEING_FIXES:
            gaps.remove(own[0])
        del gaps[: -(_LIVE_FIXES if self.live else _FILE_FIXES)]

    def _match(self, messages: Table) -> set[Pair]:
        keys, matched = np.zeros(len(messages), np.int64), set()
        _fix_keys(raw(messages), keys)
        rows = np.flatnonzero((keys != 0) & (keys % self.sample_one_in == 0))
        columns = keys[rows], messages["receiver"][rows], messages["time"][rows]
        for key, receiver, time in zip(*(column.tolist() for column in columns), strict=True):
            other, other_time = self.fixes.setdefault(key, self.older.get(key, (receiver, time)))
            if other == receiver:
                if abs(time - other_time) >= _JITTER_S:
                    self.fixes[key] = _FROZEN, 0
            elif other != _FROZEN:
                pair = min(other, receiver), max(other, receiver)
                self._note_gap(pair, key, time - other_time if receiver > other else other_time - time)
                matched.add(pair)
        return matched

    def hear_file(self, messages: Table) -> None:
        """The sample thins as it grows, so that fixes can be matched from one end of the files to the other."""
        for start in range(0, len(messages), _MOST_SAMPLED):
            self._match(messages[start : start + _MOST_SAMPLED])
            while len(self.fixes) > _MOST_SAMPLED:
                self.sample_one_in *= 2
                self.fixes = {key: fix for key, fix in self.fixes.items() if key % self.sample_one_in == 0}

    def hear_live(self, messages: Table) -> set[Pair]:
        """Gives the pairs that have shared a fix. Both copies arrive within minutes, so only the latest are kept."""
        if len(self.fixes) > _MOST_RECENT:
            self.fixes, self.older = {}, self.fixes
        return self._match(messages)

    def apart_s(self, pair: Pair, seeming_s: float = np.nan) -> float | None:
        """By how much the second's stamps are later, if most of their fixes agree.

        One vessel's track may have been played again. So it takes several, unless the stamps also seem that far apart.
        """
        gaps = dict(self.pairs[pair])
        if len(gaps) < _AGREEING_FIXES:
            return None
        middle = median(gaps.values())
        jitter = min(_MOST_JITTER_S, _JITTER_S + _JITTER_SHARE * abs(middle))
        vessels = [key >> 32 for key, gap in gaps.items() if abs(gap - middle) <= jitter]
        if len(vessels) < _AGREEING_FIXES or 2 * len(vessels) <= len(gaps):
            return None
        if abs(middle) > _SEEMING_S < abs(middle - seeming_s) and len(set(vessels)) < _AGREEING_VESSELS:
            return None
        zone_s = round(middle / ZONE_STEP_S) * ZONE_STEP_S
        return float(zone_s if abs(middle - zone_s) <= _JITTER_S else middle)
