"""Recorded traffic as a log that can be read more than once."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from wakeline.base.toolkit.arrays import Table, joined
from wakeline.producers.messages import MESSAGE, Tally
from wakeline.producers.progress import with_progress
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.producers.sources import file_chunks, read_sorted
from wakeline.producers.weather import Weather, read_weather


def file_log(messages: Iterable[Table], tally: Tally | None = None, weather: Weather | None = None) -> Iterator[Table]:
    return map(Sequencer(tally or Tally(), weather).push, file_chunks(messages))


class Archive:
    def __init__(self, sources: Sequence[Any], reading: ReadOptions, weather: Path | None) -> None:
        self.tally = Tally()
        self.weather = read_weather(weather, reading)
        self.messages = read_sorted(sources, reading, self.tally)

    def log(self, counted: bool = True, label: str = "Following tracks") -> Iterator[Table]:
        """What is dropped on the way is added to the tally only if this pass is `counted`."""
        blocks = with_progress(self.messages, label, self.messages.count, "messages", len)
        return file_log(blocks, self.tally if counted else None, self.weather)

    def rows(self, start: int, stop: int) -> Table:
        """The messages between two places in time order."""
        found, passed = [], 0
        for block in self.messages:
            found.append(block[max(0, start - passed) : max(0, stop - passed)].copy())
            passed += len(block)
        return joined(found, MESSAGE)
