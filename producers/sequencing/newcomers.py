"""Holds back a new receiver whose time is not the others', for the moments that it takes to find its error."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.producers.messages import MESSAGE, Chunk, are_urgent
from wakeline.producers.sequencing.ordering import Messages
from wakeline.producers.sequencing.receiver_clocks import ON_TIME_S, ReceiverClocks
from wakeline.producers.sequencing.shared_fixes import MOST_ZONE_S, ZONE_STEP_S

_AGREES_S = 20.0
_HELD_S, _HELD_FEED_S = 10.0, 120.0  # by this machine's clock, and by the others'


@dataclass
class _Trial:
    arrival: float
    expected: float  # the others' time, when it was first heard
    lead_s: float


@dataclass
class Newcomers:
    """One fix from an hour ahead would make all of its vessel's fixes late for that hour."""

    clocks: ReceiverClocks = field(default_factory=lambda: ReceiverClocks(live=True))
    known: set[int] = field(default_factory=set)
    trials: dict[int, _Trial] = field(default_factory=dict)
    held: dict[str, Messages] = field(default_factory=dict)
    latest: float = np.nan

    def _known_rows(self, messages: Table) -> Table:
        return np.isin(messages["receiver"], list(self.known))

    def _meet(self, number: int, messages: Table, arrival: float) -> None:
        first = int(np.argmax(messages["receiver"] == number))
        earlier = self.clocks.corrected(take(messages[:first], self._known_rows(messages[:first]))[-1:])
        time, expected = messages["time"][first], earlier["time"][0] if len(earlier) else self.latest
        lead_s = float(time - arrival)
        if np.isnan(expected):
            zone_s = float(np.round(lead_s / ZONE_STEP_S) * ZONE_STEP_S)
            if 0 < zone_s <= MOST_ZONE_S and abs(lead_s - zone_s) <= _AGREES_S:
                self.clocks.assume(number, zone_s)
        elif abs(time - expected) > _AGREES_S and abs(lead_s) > ON_TIME_S:
            self.trials[number] = _Trial(arrival, expected, lead_s)
            return
        self.known.add(number)

    def _judge(self, numbers: Collection[int], chunk: Chunk) -> None:
        for number in sorted(self.trials.keys() & numbers):
            trial, compared = self.trials[number], self.clocks.is_compared(number)
            waits = chunk.arrival - trial.arrival < _HELD_S and self.latest - trial.expected < _HELD_FEED_S
            if compared or chunk.is_final or not waits:
                if not compared and trial.lead_s > _AGREES_S >= trial.expected - trial.arrival:
                    self.clocks.assume(number, round(trial.lead_s))  # nothing is heard before it is sent
                del self.trials[number]
                self.known.add(number)

    def _note_latest(self, messages: Table) -> None:
        if len(messages):
            self.latest = float(self.clocks.corrected(messages[-1:])["time"][0])

    def admit(self, chunk: Chunk, messages: Table) -> Table:
        """Those that need wait no longer, with their times set right. A distress never waits."""
        if chunk.feed in self.held:
            messages = joined([self.held.pop(chunk.feed), messages], MESSAGE)
        numbers = dict.fromkeys(messages["receiver"].tolist())
        if numbers.keys() <= self.known:
            self._note_latest(messages)
            return self.clocks.corrected(messages)
        for number in numbers:
            if number not in self.known and number not in self.trials:
                self._meet(number, messages, chunk.arrival)
        self._note_latest(take(messages, self._known_rows(messages)))
        self._judge(numbers, chunk)
        on_trial, urgent = ~self._known_rows(messages), are_urgent(messages)
        if (held := on_trial & ~urgent).any():
            self.held[chunk.feed] = take(messages, held)
        messages = self.clocks.corrected(messages)
        messages["time"][on_trial & urgent] = self.latest
        return take(messages, ~held)
