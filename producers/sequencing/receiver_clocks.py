"""Finds receivers that stamp local time, by the fixes that they share with others, and sets their times right."""

import logging
from collections import Counter

import numpy as np

from wakeline.producers.messages import Message
from wakeline.producers.sequencing.stamping import fix_digest
from wakeline.stream.compiled import kernel, raw
from wakeline.stream.log.records import POSITION, Table

logger = logging.getLogger(__name__)

_ZONE_STEP_S, _MOST_ZONE_S, _RELAY_S = 900, 14 * 3600, 60
_AGREEING_FIXES = 3
_MOST_FIXES, _MOST_RECEIVERS = 20_000, 10_000


@kernel
def _fix_keys(messages: Table, keys: Table) -> None:
    """Only a vessel that is moving never sends the same fix twice. Any other message keeps the key 0."""
    for index in range(len(messages)):
        message: Message = messages[index]
        if message.kind == POSITION and message.sog > 1 and message.time > 0:
            keys[index] = np.int64(message.mmsi) << 32 | (fix_digest(message) * 2654435761 >> 16) & 0xFFFFFFFF


class ReceiverClocks:
    """Of two clocks that differ by a time zone, a live feed keeps the one nearer to this machine's.

    Files keep the one that has stamped more messages.
    """

    def __init__(self) -> None:
        self.errors_s: dict[int, int] = {}  # by receiver
        self._fixes: dict[int, tuple[int, float]] = {}  # the receiver and time of a sample of the fixes
        self._sample_one_in = 1
        self._messages: Counter[int] = Counter()
        self._agreeing: Counter[tuple[int, int, int]] = (
            Counter()
        )  # a receiver, one that is ahead of it, and by how much
        self._lead_s: dict[int, float] = {}  # of a live receiver's stamps over this machine's clock

    def _match(self, messages: Table) -> None:
        keys = np.zeros(len(messages), np.int64)
        _fix_keys(raw(messages), keys)
        rows = np.flatnonzero((keys != 0) & (keys % self._sample_one_in == 0))
        heard = zip(
            keys[rows].tolist(), messages["receiver"][rows].tolist(), messages["time"][rows].tolist(), strict=True
        )
        for key, receiver, time in heard:
            other, other_time = self._fixes.setdefault(key, (receiver, time))
            apart_s = round((time - other_time) / _ZONE_STEP_S) * _ZONE_STEP_S
            if other != receiver and 0 < abs(apart_s) <= _MOST_ZONE_S and abs(time - other_time - apart_s) <= _RELAY_S:
                self._agreeing[(other, receiver, apart_s) if apart_s > 0 else (receiver, other, -apart_s)] += 1

    def _settle(self) -> None:
        for (behind, ahead, apart_s), fixes in self._agreeing.most_common():
            if fixes < _AGREEING_FIXES or behind in self.errors_s or ahead in self.errors_s:
                continue
            if self._lead_s:
                ahead_is_wrong = abs(self._lead_s.get(ahead, 0)) >= abs(self._lead_s.get(behind, 0))
            else:
                ahead_is_wrong = self._messages[ahead] <= self._messages[behind]
            self.errors_s |= {ahead: apart_s} if ahead_is_wrong else {behind: -apart_s}
            logger.warning(
                "One receiver stamps the same fixes %g h %s than another, as with local time; its times are set right",
                *(apart_s / 3600, "later" if ahead_is_wrong else "earlier"),
            )

    def hear_file(self, messages: Table) -> None:
        """The sample thins as it grows, so that fixes can be matched from one end of the files to the other."""
        receivers, counts = np.unique(messages["receiver"], return_counts=True)
        self._messages.update(dict(zip(receivers.tolist(), counts.tolist(), strict=True)))
        for start in range(0, len(messages), _MOST_FIXES):
            self._match(messages[start : start + _MOST_FIXES])
            while len(self._fixes) > _MOST_FIXES:
                self._sample_one_in *= 2
                self._fixes = {key: fix for key, fix in self._fixes.items() if key % self._sample_one_in == 0}

    def files_need_correction(self) -> bool:
        self._settle()
        return bool(self.errors_s)

    def hear_live(self, messages: Table, arrival: float) -> None:
        """Both copies of a fix arrive within moments, so only the latest fixes are kept."""
        if max(len(self._lead_s), len(self._agreeing)) > _MOST_RECEIVERS:
            self._lead_s.clear()
            self._agreeing.clear()
        if len(self._fixes) > _MOST_FIXES:
            self._fixes.clear()
        self._lead_s.update(zip(messages["receiver"].tolist(), (messages["time"] - arrival).tolist(), strict=True))
        if len(self._lead_s) > 1:
            self._match(messages)
            self._forget_mended()
            self._settle()

    def _forget_mended(self) -> None:
        """A receiver whose own stamps now agree with this machine needs no correction."""
        for receiver, error_s in list(self.errors_s.items()):
            lead_s = self._lead_s.get(receiver, error_s)
            if abs(lead_s) <= _RELAY_S:
                del self.errors_s[receiver]
                self._agreeing = Counter({key: n for key, n in self._agreeing.items() if receiver not in key[:2]})

    def corrected(self, messages: Table) -> Table:
        messages = messages.copy() if self.errors_s else messages
        for receiver, error_s in self.errors_s.items():
            messages["time"][messages["receiver"] == receiver] -= error_s
        return messages
