"""Lets one stage work on another core, a little ahead of the next."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
_AHEAD = 2


def made_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """The same items, each made while those before are used. None is the end. Not for a feed that may block."""
    source = iter(items)
    with ThreadPoolExecutor(1) as worker:
        coming = deque(worker.submit(next, source, None) for _ in range(_AHEAD))
        while (item := coming.popleft().result()) is not None:
            coming.append(worker.submit(next, source, None))
            yield item
