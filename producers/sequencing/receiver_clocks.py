"""Finds receivers whose clocks are wrong, or whose lines come late, and sets their times right."""

import logging
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.messages import NO_SECOND, Chunk
from wakeline.producers.sequencing.shared_fixes import MOST_ZONE_S, Pair, SharedFixes

logger = logging.getLogger(__name__)

ON_TIME_S = 5.0
_LEAST_LIVE_ERROR_S, _LEAST_FILE_ERROR_S = 3.0, 10.0
_MOST_RECEIVERS = 10_000
_UNTIMED_DOUBT_S = 30.0  # a time of arrival is trusted like a stamp this far from the machine's clock
_SECONDS_HEARD, _DIFFERENT_SECONDS, _AGREEING_SHARE = 40, 10, 0.7
_MENDED_S, _MOST_DRIFT_S = 60.0, 600.0


def warn_of_error(feed: str, error_s: float) -> None:
    size = f"{abs(error_s) / 3600:.4g} h" if abs(error_s) >= 900 else f"{abs(error_s):.0f} s"
    how = f"{size} {'ahead' if error_s > 0 else 'behind'}, and are set right" if error_s else "right again"
    logger.warning("%s: the times of one receiver are %s", feed, how)


@dataclass
class _Receiver:
    feed: str
    order: int
    messages: int = 0
    lead_s: float = np.nan  # of a live receiver's stamps over this machine's clock
    untimed: bool = False
    own_error_s: float = 0.0  # as it seems without any other receiver
    compared: bool = False
    seconds: list[tuple[float, int]] = field(default_factory=list)  # a stamp, and the second that its fix stated

    def doubt(self) -> tuple[float, int]:
        """Of those that share fixes, the one that is least in doubt keeps its time."""
        if np.isnan(self.lead_s):
            return -self.messages, self.order
        off_s = _UNTIMED_DOUBT_S if self.untimed else abs(self.lead_s - self.own_error_s)
        return (off_s // ON_TIME_S if off_s <= MOST_ZONE_S else np.inf), self.order

    def lag_s(self) -> float | None:
        """Of its stamps behind the UTC seconds that fixes state, which tell it but for whole minutes."""
        times, seconds = np.array(self.seconds).T
        lags = (times - seconds) % 60
        alike = np.abs((lags[:, None] - lags + 30) % 60 - 30) <= 2
        best = alike.sum(axis=1).argmax()
        if alike[best].mean() < _AGREEING_SHARE or len(set(seconds[alike[best]])) < _DIFFERENT_SECONDS:
            return None

        def nearest_to(seconds: float) -> float:
            return float(round(seconds + (lags[best] - seconds + 30) % 60 - 30))

        if self.untimed:
            return nearest_to(27)
        # Stamps that are right may still come whole minutes late.
        wrong = abs(nearest_to(0)) >= ON_TIME_S and abs(self.lead_s) <= _MOST_DRIFT_S
        by_lead = wrong and abs(nearest_to(self.lead_s) - self.lead_s) <= ON_TIME_S
        return nearest_to(self.lead_s if by_lead else self.own_error_s)


@dataclass
class ReceiverClocks:
    """Of clocks that differ, a live feed keeps the one nearest to this machine's, and files the busiest."""

    live: bool = False
    errors_s: dict[int, float] = field(default_factory=dict)  # by receiver
    receivers: dict[int, _Receiver] = field(default_factory=dict)
    shared: SharedFixes = field(default_factory=SharedFixes)
    apart_s: dict[Pair, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.shared.live = self.live

    @property
    def _least_s(self) -> float:
        return _LEAST_LIVE_ERROR_S if self.live else _LEAST_FILE_ERROR_S

    def _receiver(self, number: int, feed: str) -> _Receiver:
        if number not in self.receivers:
            self.receivers[number] = _Receiver(feed, len(self.receivers))
        return self.receivers[number]

    def _solve(self) -> dict[int, float]:
        neighbours: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for (first, second), apart_s in self.apart_s.items():
            neighbours[first].append((second, apart_s))
            neighbours[second].append((first, -apart_s))
        errors_s: dict[int, float] = {}
        for root in sorted(self.receivers, key=lambda number: self.receivers[number].doubt()):
            if root in errors_s:
                continue
            group, waiting = {root: self.receivers[root].own_error_s}, deque([root])
            while waiting:
                for other, apart_s in neighbours[known := waiting.popleft()]:
                    if other not in group:
                        group[other] = group[known] + apart_s
                        waiting.append(other)
            # No line arrives before it is sent.
            early_s = min([0.0, *(error for number, error in group.items() if self.receivers[number].untimed)])
            early_s *= self.receivers[root].untimed
            errors_s |= {number: error_s - early_s for number, error_s in group.items()}
        return {number: error_s for number, error_s in errors_s.items() if abs(error_s) >= self._least_s}

    def _settle(self) -> set[str]:
        """Gives the feeds whose times have moved by much."""
        before, self.errors_s, moved = self.errors_s, self._solve(), set()
        for number in before.keys() | self.errors_s.keys():
            error_s, feed = self.errors_s.get(number, 0), self.receivers[number].feed
            if abs(error_s - before.get(number, 0)) >= _LEAST_FILE_ERROR_S:
                moved.add(feed)
                warn_of_error(feed, error_s)
        return moved

    def _compare(self, pair: Pair) -> bool:
        """True if what is known of the two clocks has changed."""
        first, second = (self.receivers[number] for number in pair)
        if (apart_s := self.shared.apart_s(pair, second.lead_s - first.lead_s)) is None:
            return False
        first.compared = second.compared = True
        if abs(apart_s - self.apart_s.get(pair, np.inf)) < self._least_s:
            return False
        self.apart_s[pair] = apart_s
        return True

    def hear_file(self, messages: Table) -> None:
        receivers, counts = np.unique(messages["receiver"], return_counts=True)
        for number, count in zip(receivers.tolist(), counts.tolist(), strict=True):
            self._receiver(number, "files").messages += count
        self.shared.hear_file(messages)

    def files_need_correction(self) -> bool:
        for pair in self.shared.pairs:
            self._compare(pair)
        self.apart_s = {pair: apart_s for pair, apart_s in self.apart_s.items() if abs(apart_s) <= MOST_ZONE_S}
        self._settle()
        return bool(self.errors_s)

    def _hear_seconds(self, messages: Table) -> bool:
        stated, changed = np.flatnonzero(messages["second"] < NO_SECOND)[-_SECONDS_HEARD:], False
        for number, time, second in messages[["receiver", "time", "second"]][stated].tolist():
            receiver = self.receivers[number]
            receiver.seconds.append((time, second))
            if len(receiver.seconds) == _SECONDS_HEARD:
                lag_s, receiver.seconds = receiver.lag_s(), []
                if lag_s is not None and abs(lag_s - receiver.own_error_s) >= ON_TIME_S:
                    receiver.own_error_s, changed = lag_s * (abs(lag_s) >= ON_TIME_S), True
        return changed

    def _forget_if_mended(self, number: int) -> bool:
        """A receiver that was far out needs no correction once its own stamps agree with this machine."""
        receiver = self.receivers[number]
        if receiver.untimed or not abs(receiver.lead_s) <= _MENDED_S < abs(self.errors_s.get(number, 0)) / 10:
            return False
        receiver.own_error_s = 0
        for pair in [pair for pair in self.shared.pairs if number in pair]:
            del self.shared.pairs[pair]
            self.apart_s.pop(pair, None)
        return True

    def hear_live(self, chunk: Chunk, messages: Table) -> set[str]:
        """Gives the feeds whose times have moved by much."""
        changed = False
        for number, time in dict(zip(messages["receiver"].tolist(), messages["time"].tolist(), strict=True)).items():
            receiver = self._receiver(number, chunk.feed)
            receiver.lead_s, receiver.untimed = time - chunk.arrival, chunk.untimed
            changed |= self._forget_if_mended(number)
        changed |= self._hear_seconds(messages)
        for pair in sorted(self.shared.hear_live(messages)) if len(self.receivers) > 1 else ():
            changed |= self._compare(pair)
        return self._settle() if changed else set()

    @property
    def is_overgrown(self) -> bool:
        return max(len(self.receivers), len(self.shared.pairs) // 10) > _MOST_RECEIVERS

    def is_compared(self, number: int) -> bool:
        return self.receivers[number].compared

    def assume(self, number: int, error_s: float) -> None:
        """Until other receivers show otherwise."""
        self.receivers[number].own_error_s = error_s
        self._settle()

    def worst_error_s(self, feed: str, steps_s: Mapping[int, float]) -> float:
        """With what has been taken off its receivers' times before they came here."""
        numbers = sorted(self.receivers.keys() & {*self.errors_s, *steps_s})
        own = [number for number in numbers if self.receivers[number].feed == feed]
        return max((self.errors_s.get(number, 0) + steps_s.get(number, 0) for number in own), key=abs, default=0.0)

    def corrected(self, messages: Table) -> Table:
        if not self.errors_s:
            return messages
        numbers, rows = np.unique(messages["receiver"], return_inverse=True)
        messages = messages.copy()
        messages["time"] -= np.array([self.errors_s.get(number, 0.0) for number in numbers.tolist()])[rows]
        return messages
