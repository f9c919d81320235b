"""Notices when a receiver's clock is set back or forward, and takes that step off its times.

A leap in the stamps may also be a gap, or old reports. The ships tell which: after a step they have not leapt with it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from wakeline.base.geometry import KNOT, METRES_PER_DEGREE
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.base.toolkit.records import Record, f4, f8, u4
from wakeline.producers.messages import MESSAGE, REORDER_S, Chunk, are_urgent
from wakeline.producers.sequencing.ordering import LEAP_S, Messages
from wakeline.producers.sequencing.receiver_clocks import warn_of_error
from wakeline.stream.log.records import MAX_GAP_S, RowKind

_SLOTS = 16_381
# A receiver earns one for each message in order, and pays for each leap. A satellite's never has enough.
_ORDERLY, _MOST_ORDERLY, _LEAP_COST = 4, 20, 4
_IN_STEP_S, _STEP_MENDED_S, _WHOLE_MINUTE_S = 10.0, 30.0, 3.0
_SUSPECT_HELD_S = 12.0  # a ship under way reports every ten seconds
_MOST_HELD, _LEAST_STEADY = 200, 3
_TURN_DEG = 30.0
_SLEW_S = 100.0  # for each second of a step that is given up, so that speeds seem 1% out


class Sighting(Record):
    """A receiver's latest fix of a ship under way."""

    key: u4
    time: f8
    lat: f8
    lon: f8
    sog: f4
    cog: f4


@dataclass
class _Pace:
    """A receiver's latest time, with any step taken off, and when that arrived."""

    time: float
    arrival: float
    orderly: int = 0

    def leap_s(self, time: float, arrival: float) -> float:
        """Beyond the time that has passed."""
        return time - self.time - max(0.0, arrival - self.arrival)

    def goes_on(self, time: float, arrival: float) -> bool:
        """What is merely delayed falls behind this machine's clock too, but its stamps do not go back."""
        leap_s = self.leap_s(time, arrival)
        return leap_s <= LEAP_S and (leap_s >= -LEAP_S or time >= self.time - REORDER_S)


@dataclass
class _Held:
    messages: Messages
    arrivals: Table


def _under_way(messages: Table) -> Table:
    moving = (messages["sog"] > UNDER_WAY_KN) & ~np.isnan(messages["cog"])
    return take(messages, (messages["kind"] == RowKind.POSITION) & moving)


def _rounded(step_s: float) -> float:
    minutes = round(step_s / 60)
    return float(minutes * 60 if abs(step_s - minutes * 60) <= _WHOLE_MINUTE_S else round(step_s))


@dataclass
class ClockSteps:
    steps_s: dict[int, float] = field(default_factory=dict)  # by receiver
    paces: dict[int, _Pace] = field(default_factory=dict)
    sightings: Annotated[Table, Sighting] = field(default_factory=lambda: Sighting.table(_SLOTS))
    held: dict[str, _Held] = field(default_factory=dict)  # by feed

    def _remember(self, messages: Table) -> None:
        fixes = _under_way(messages)
        keys = fixes["mmsi"] ^ fixes["receiver"]
        slots = keys % len(self.sightings)
        self.sightings["key"][slots] = keys
        for name in ("time", "lat", "lon", "sog", "cog"):
            self.sightings[name][slots] = fixes[name]

    def _testimony(self, run: Table) -> tuple[Table, Table]:
        """For each ship that has held her course: the seconds since her last fix by the stamps, and by her way."""
        fixes = _under_way(run)
        keys, firsts = np.unique(fixes["mmsi"] ^ fixes["receiver"], return_index=True)
        now, then = fixes[firsts], self.sightings[keys % len(self.sightings)]
        east = ((now["lon"] - then["lon"] + 180) % 360 - 180) * np.cos(np.radians(now["lat"]))
        way = (now["lat"] - then["lat"] + 1j * east) * METRES_PER_DEGREE * np.exp(-1j * np.radians(then["cog"]))
        sailed_s = np.sign(way.real) * np.abs(way) / ((now["sog"] + then["sog"]) / 2 * KNOT)
        steady = (then["key"] == keys) & (np.abs((now["cog"] - then["cog"] + 180) % 360 - 180) <= _TURN_DEG)
        return (now["time"] - then["time"])[steady], sailed_s[steady]

    def _step_s(self, pace: _Pace, run: Table, arrivals: Table, on_time: bool, is_last_word: bool) -> float | None:
        """By the messages since a leap. 0 if the clock has not stepped, and None if that cannot be told yet."""
        leap_s = pace.leap_s(run["time"][0], arrivals[0])
        stamped_s, sailed_s = self._testimony(run)
        slips_s = stamped_s - sailed_s
        against = np.abs(slips_s) <= LEAP_S / 3 + np.abs(stamped_s) / 3
        agree = ~against & (sailed_s > 0) & (sailed_s <= MAX_GAP_S) & (np.abs(slips_s - leap_s) <= LEAP_S)
        if agree.sum() >= max(1 if on_time else 2, against.sum() + 1):
            return _rounded(leap_s if on_time and sailed_s[agree].min() > LEAP_S else np.median(slips_s[agree]))
        if against.any():
            return 0.0
        if not is_last_word:
            return None
        # With no ship to tell, it is a clock that kept this machine's time, and now keeps another as steadily.
        steady = on_time and not len(slips_s) and np.ptp(run["time"] - arrivals) <= _IN_STEP_S
        lasted = len(run) >= _LEAST_STEADY and arrivals[-1] - arrivals[0] >= _IN_STEP_S / 2
        return _rounded(leap_s) if steady and (leap_s > 0 or lasted) else 0.0

    def _judge(self, chunk: Chunk, own: Table, arrivals: Table, error_s: float) -> tuple[float | None, bool]:
        """Of one receiver's messages from a leap on: its step, and whether it soon goes on from before the leap."""
        number = int(own["receiver"][0])
        pace, own["time"] = self.paces[number], own["time"] - self.steps_s.get(number, 0.0)
        if own["time"][0] > pace.time and abs(own["time"][0] - error_s - arrivals[0]) <= _IN_STEP_S:
            return 0.0, False  # it has caught up with this machine
        gaps_s = np.diff(own["time"])
        breaks = np.flatnonzero((gaps_s < -LEAP_S) | (gaps_s > LEAP_S + np.nan_to_num(np.diff(arrivals))))
        end = int(breaks[0]) + 1 if len(breaks) else len(own)
        if end < len(own) and pace.goes_on(own["time"][end], arrivals[end]) and end < _LEAST_STEADY:
            return 0.0, True
        on_time = abs(pace.time - error_s - pace.arrival) <= _IN_STEP_S
        waited = (
            chunk.is_final or len(breaks) > 0 or end >= _MOST_HELD or chunk.arrival - arrivals[0] >= _SUSPECT_HELD_S
        )
        waited |= not on_time and (chunk.quiet or own["time"][-1] - own["time"][0] > LEAP_S)
        return self._step_s(pace, own[:end], arrivals[:end], on_time, waited), False

    def _set_step(self, feed: str, number: int, step_s: float) -> None:
        self.steps_s[number] = step_s
        if abs(step_s) <= _WHOLE_MINUTE_S:
            del self.steps_s[number]
        warn_of_error(feed, self.steps_s.get(number, 0.0))

    def _review_step(self, feed: str, number: int, stamp: float, arrival: float, has_error: bool) -> None:
        """The clock may have been set back to what it was. If the step put it right, it is slowly given up."""
        pace, step_s = self.paces[number], self.steps_s[number]
        if abs(pace.leap_s(stamp, arrival)) <= _STEP_MENDED_S < abs(step_s):
            self._set_step(feed, number, 0.0)
        elif abs(stamp - arrival) <= _IN_STEP_S and arrival // _SLEW_S > pace.arrival // _SLEW_S and not has_error:
            self.steps_s[number] = step_s - math.copysign(1, step_s)
            if not self.steps_s[number]:
                self._set_step(feed, number, 0.0)

    def admit(self, chunk: Chunk, messages: Table, errors_s: Mapping[int, float]) -> Table:
        """Those that need wait no longer, less any step. `errors_s` are taken off later. A distress never waits."""
        arrivals = np.full(len(messages), chunk.arrival)
        if held := self.held.pop(chunk.feed, None):
            messages, arrivals = joined([held.messages, messages], MESSAGE), np.append(held.arrivals, arrivals)
        if not len(messages):
            return messages
        admitted, waits = joined([messages], MESSAGE), np.zeros(len(messages), bool)
        times, urgent, undecided, remembered = admitted["time"], are_urgent(messages), set(), 0
        columns = messages["receiver"].tolist(), times.tolist(), arrivals.tolist()
        for row, (number, time, arrival) in enumerate(zip(*columns, strict=True)):
            if not (pace := self.paces.get(number)):
                pace = self.paces[number] = _Pace(time, arrival)
            if number in undecided and not urgent[row]:
                waits[row] = True
                continue
            if number in self.steps_s:
                if not urgent[row]:
                    self._review_step(chunk.feed, number, time, arrival, number in errors_s)
                times[row] = time = time - self.steps_s.get(number, 0.0)
            if pace.goes_on(time, arrival):
                pace.time, pace.arrival, pace.orderly = time, arrival, min(_MOST_ORDERLY, pace.orderly + 1)
                continue
            if urgent[row]:
                continue
            step_s: float | None = 0.0
            is_stray = False
            if pace.orderly >= _ORDERLY:
                self._remember(take(admitted[remembered:row], ~waits[remembered:row]))
                rows = row + np.flatnonzero((messages["receiver"][row:] == number) & ~urgent[row:])[:_MOST_HELD]
                step_s, is_stray = self._judge(chunk, take(messages, rows), arrivals[rows], errors_s.get(number, 0.0))
                remembered = row
            if step_s is None:
                undecided.add(number)
                waits[row] = True
                continue
            if step_s:
                self._set_step(chunk.feed, number, self.steps_s.get(number, 0.0) + step_s)
                times[row] = time = time - step_s
            pace.orderly = max(0, pace.orderly - _LEAP_COST)
            if not is_stray:
                pace.time, pace.arrival = time, arrival
        self._remember(take(admitted[remembered:], ~waits[remembered:]))
        if undecided:
            self.held[chunk.feed] = _Held(take(messages, waits), arrivals[waits])
        return take(admitted, ~waits)
