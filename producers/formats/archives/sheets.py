"""A table of any format, as its readers see it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from wakeline.producers.messages import Tally

Columns = dict[str, pa.Array]  # by field
SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class Sheet:
    source: str
    names: Sequence[str]
    sample: Callable[[int], pa.Array]  # the first cells of the column at this place
    blocks: Callable[[Mapping[str, int], Tally], Iterator[Columns]]  # all of those at these places, from the start
    is_live: bool = False
    is_in_sample: bool = False  # all of it, so that its blocks need no more reading

    @property
    def listed(self) -> str:
        return ", ".join(filter(str.isprintable, self.names))[:300]
