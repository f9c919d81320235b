"""Turns the sources on a command line into messages."""

import os
import re
import stat
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any
from urllib.parse import SplitResult, urlsplit

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, only, take
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.formats.archives.arrow_tables import read_frame
from wakeline.producers.formats.detection import read_path
from wakeline.producers.listed_vessels import ListedVessels
from wakeline.producers.live.listening import LiveFeed
from wakeline.producers.messages import (
    UNNAMED_RECEIVERS,
    Chunk,
    MessageKind,
    Tally,
    are_urgent,
    blank_messages,
    for_engine,
    informative,
)
from wakeline.producers.progress import with_progress
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sequencing.receiver_clocks import ReceiverClocks
from wakeline.producers.sequencing.sorting import SortedMessages
from wakeline.stream.log.feeds import FILES
from wakeline.stream.log.records import RowKind

_GATHER_S = 0.05
_ADDRESS = re.compile(r"(?:(?P<name>[\w.-]+)=)?(?P<url>[A-Za-z+]+://.*)")


def _live_address(source: str, pipe_is_live: bool) -> tuple[str, SplitResult] | None:
    if source == "-" and pipe_is_live and not stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode):
        return "stdin", urlsplit("stdin://")
    if not (found := _ADDRESS.fullmatch(source)):
        return None
    try:
        url = urlsplit(found["url"])
    except ValueError as error:
        raise WakelineError(f"{source}: {error}") from error
    return found["name"] or f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}", url


def source_name(source: Any) -> str:
    return source if isinstance(source, str) else "the table"


def read_in_order(sources: Sequence[Any], options: ReadOptions, tally: Tally) -> Iterator[Table]:
    """Each source in turn, as it was written. A live one is read until it ends. What is not text is a table."""
    return map(informative, _read_all(sources, options, tally))


def _read_all(sources: Sequence[Any], options: ReadOptions, tally: Tally) -> Iterator[Table]:
    for source in sources:
        if not isinstance(source, str):
            yield from read_frame(source, options, tally)
        elif address := _live_address(source, pipe_is_live=False):
            with closing(LiveFeed(*address, options, tally, follow=False)) as feed:
                while not feed.ended:
                    yield feed.poll().messages
                    time.sleep(0 if feed.backlog else _GATHER_S)
        else:
            yield from read_path(source, options, tally)


def read_sorted(sources: Sequence[Any], options: ReadOptions, tally: Tally) -> SortedMessages:
    """Everything that the engine can use from all the sources, in time order."""
    positions = untimed = 0
    clocks = ReceiverClocks()
    listed: list[Table] = []

    def usable() -> Iterator[Table]:
        nonlocal positions, untimed
        for messages in _read_all(sources, options, tally):
            if (rows := messages["kind"] == MessageKind.LISTED).any():
                listed.append(take(messages, rows))
                messages = take(messages, ~rows)
            kinds = messages["kind"]
            wanted, timed = for_engine(messages, tally), ~np.isnan(messages["time"])
            untimed += int(np.count_nonzero(wanted & ~timed))
            positions += int(np.count_nonzero(wanted & timed & ((kinds == RowKind.POSITION) | are_urgent(messages))))
            clocks.hear_file(kept := only(messages, wanted & timed))
            yield kept

    messages = SortedMessages(with_progress(usable(), "Reading", None, "messages", len))
    if clocks.files_need_correction():
        messages = SortedMessages(map(clocks.corrected, messages))
    if listed:
        messages = SortedMessages(map(ListedVessels(listed).fill, messages))
    tally.dropped["no time"] += untimed
    if not positions:
        names = ", ".join(map(source_name, sources))
        if untimed:
            raise WakelineError(
                f"{names}: no report has a time that can be read: there are no time stamps with a date, "
                "and no base-station or GPS sentences to take them from"
            )
        raise WakelineError(f"{names}: there are no vessel positions: {tally}")
    return messages


def file_chunks(messages: Iterable[Table]) -> Iterator[Chunk]:
    for block in messages:
        block["receiver"][block["receiver"] >= UNNAMED_RECEIVERS] = 0  # the end of a file is no receiver failing
        yield Chunk(FILES, block)
    yield Chunk(FILES, blank_messages(0), ended=True)


def _paced(chunks: Iterator[Chunk], speed: float, start: float) -> Iterator[Chunk]:
    """Gives messages as they fall due, and empty chunks meanwhile. Those before `start` are due at once."""
    began = None
    for chunk in chunks:
        rest = chunk.messages
        while len(rest):
            began = began or (time.monotonic(), max(start, rest["time"][0]))
            due = int(np.searchsorted(rest["time"], began[1] + (time.monotonic() - began[0]) * speed, "right"))
            yield Chunk(FILES, rest[:due])
            rest = rest[due:]
            if len(rest):
                time.sleep(_GATHER_S)
        if chunk.ended:
            yield chunk


class Sources:
    """The files among them are read and sorted at once; the live ones are opened when they are followed."""

    def __init__(
        self, sources: Sequence[str], options: ReadOptions, tally: Tally, status: FeedStatus | None = None
    ) -> None:
        addresses = [(source, _live_address(source, pipe_is_live=True)) for source in sources]
        self._options, self.tally, self.status = options, tally, status or FeedStatus()
        self._live = [address for _, address in addresses if address]
        self.live_names = names = [name for name, _ in self._live]
        if len(set(names)) < len(names) or FILES in names:
            raise WakelineError(f"each live source needs a name of its own, other than {FILES!r}: {', '.join(names)}")
        paths = [source for source, address in addresses if not address]
        self.files = read_sorted(paths, options, tally) if paths else None

    def _noted(self, chunk: Chunk) -> Chunk:
        self.status.hear(chunk)
        return chunk

    def follow(self, stop: threading.Event, speed: float | None = None, resume_from: float = 0.0) -> Iterator[Chunk]:
        """All at once, until they end or `stop` is set. A chunk comes at least every tenth of a second."""
        files = file_chunks(self.files) if self.files else None
        if files and speed:
            files = _paced(files, speed, resume_from)
        feeds = [
            LiveFeed(*address, self._options, self.tally, follow=True, status=self.status) for address in self._live
        ]
        try:
            while (feeds or files) and not stop.is_set():
                began = time.monotonic()
                for feed in feeds:
                    yield self._noted(feed.poll())
                feeds = [feed for feed in feeds if not feed.ended]
                if files:
                    chunk = next(files)
                    files = None if chunk.ended else files
                    yield self._noted(chunk)
                elif not any(feed.backlog for feed in feeds):
                    stop.wait(began + _GATHER_S - time.monotonic())
            for feed in feeds:
                feed.stop_listening()
            for feed in feeds:  # while they are open, so that they can be told what was stored
                yield from feed.last_chunks()
        finally:
            for feed in feeds:
                feed.close()
