"""How far apart two receivers' clocks are, by the fixes that both have heard."""

from collections import defaultdict, deque
from statistics import median

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import kernel
from wakeline.base.toolkit.record_ops import raw
from wakeline.producers.messages import Message
from wakeline.producers.sequencing.stamping import fix_digest
from wakeline.stream.log.records import POSITION

Pair = tuple[int, int]  # of receivers, the lower number first

ZONE_STEP_S, MOST_ZONE_S = 900, 15 * 3600
_AGREEING_FIXES = 3
_JITTER_S, _JITTER_SHARE, _MOST_JITTER_S = 2.0, 0.1, 30.0
_MOST_SAMPLED, _MOST_RECENT = 20_000, 100_000
_FROZEN = -1  # in place of a receiver: the vessel sends this fix again and again


@kernel
def _fix_keys(messages: Table, keys: Table) -> None:
    """Only a vessel that is moving never sends the same fix twice. Any other message keeps the key 0."""
    for index in range(len(messages)):
        message: Message = messages[index]
        if message.kind == POSITION and message.sog > 1 and message.time > 0:
            keys[index] = np.int64(message.mmsi) << 32 | (fix_digest(message) * 2654435761 >> 16) & 0xFFFFFFFF


class SharedFixes:
    """It goes by the latest `remembered` fixes of each pair."""

    def __init__(self, remembered: int) -> None:
        self.pairs: dict[Pair, deque[tuple[int, float]]] = defaultdict(lambda: deque(maxlen=remembered))
        self._fixes: dict[int, tuple[int, float]] = {}  # who first heard each, and when
        self._older: dict[int, tuple[int, float]] = {}
        self._sample_one_in = 1

    def _match(self, messages: Table) -> set[Pair]:
        keys, matched = np.zeros(len(messages), np.int64), set()
        _fix_keys(raw(messages), keys)
        rows = np.flatnonzero((keys != 0) & (keys % self._sample_one_in == 0))
        columns = keys[rows], messages["receiver"][rows], messages["time"][rows]
        for key, receiver, time in zip(*(column.tolist() for column in columns), strict=True):
            other, other_time = self._fixes.setdefault(key, self._older.get(key, (receiver, time)))
            if other == receiver:
                if abs(time - other_time) >= _JITTER_S:
                    self._fixes[key] = _FROZEN, 0
            elif other != _FROZEN:
                pair = min(other, receiver), max(other, receiver)
                self.pairs[pair].append((key, time - other_time if receiver > other else other_time - time))
                matched.add(pair)
        return matched

    def hear_file(self, messages: Table) -> None:
        """The sample thins as it grows, so that fixes can be matched from one end of the files to the other."""
        for start in range(0, len(messages), _MOST_SAMPLED):
            self._match(messages[start : start + _MOST_SAMPLED])
            while len(self._fixes) > _MOST_SAMPLED:
                self._sample_one_in *= 2
                self._fixes = {key: fix for key, fix in self._fixes.items() if key % self._sample_one_in == 0}

    def hear_live(self, messages: Table) -> set[Pair]:
        """Gives the pairs that have shared a fix. Both copies arrive within minutes, so only the latest are kept."""
        if len(self._fixes) > _MOST_RECENT:
            self._fixes, self._older = {}, self._fixes
        return self._match(messages)

    def apart_s(self, pair: Pair) -> float | None:
        """By how much the second's stamps are later, if most of their fixes agree."""
        gaps = dict(self.pairs[pair]).values()
        if len(gaps) < _AGREEING_FIXES:
            return None
        middle = median(gaps)
        jitter = min(_MOST_JITTER_S, _JITTER_S + _JITTER_SHARE * abs(middle))
        agreeing = sum(abs(gap - middle) <= jitter for gap in gaps)
        if agreeing < _AGREEING_FIXES or 2 * agreeing <= len(gaps):
            return None
        zone_s = round(middle / ZONE_STEP_S) * ZONE_STEP_S
        return zone_s if abs(middle - zone_s) <= _JITTER_S else middle
