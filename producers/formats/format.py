"""What an input format provides. Each has a line in `registry.py`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives.containers import Member
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions


@dataclass(frozen=True)
class Format:
    """Each function is given the first bytes of a file."""

    recognises: Callable[[bytes, ReadOptions], object]
    read: Callable[[Member, bytes, ReadOptions, Tally], Iterator[Table]]  # checked messages, in the file's order
