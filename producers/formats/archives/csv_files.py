"""Positions in a text table."""

from collections.abc import Iterator

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import delimited, matching, vocabulary
from wakeline.producers.formats.archives.containers import Member
from wakeline.producers.formats.archives.tables import read_sheet
from wakeline.producers.formats.format import Format
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions


def _find_header(head: bytes, options: ReadOptions) -> delimited.Header | None:
    def merit(names: list[str]) -> int:
        places = matching.match_columns(names, vocabulary.COLUMNS, options.columns) if len(names) > 1 else {}
        required = sum(field in places for field in vocabulary.REQUIRED)
        return 100 * required + len(places) if required and max(len(names), len(places) + 1) > 2 else 0

    return delimited.find_header(head, merit, enough=100 * len(vocabulary.REQUIRED))


def _read(member: Member, head: bytes, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    header = _find_header(head, options)
    assert header, "the format was recognised by its header"
    return read_sheet(delimited.sheet_of(member, head, header), options, tally)


FORMAT = Format(_find_header, _read)
