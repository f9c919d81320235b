"""Positions in a text table."""

from collections.abc import Iterator

from wakeline.producers.formats.archives import delimited, vocabulary
from wakeline.producers.formats.archives.containers import Member
from wakeline.producers.formats.archives.tables import Columns, find_columns, read_blocks
from wakeline.producers.formats.format import Format
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions
from wakeline.stream.log.records import Table


def _find_header(head: bytes, options: ReadOptions) -> delimited.Header | None:
    def merit(names: list[str]) -> int:
        places = vocabulary.match_columns(names, vocabulary.COLUMNS, options.columns)
        required = sum(field in places for field in vocabulary.REQUIRED)
        return 100 * required + len(places) if required and len(names) > 2 else 0

    return delimited.find_header(head, merit)


def _read(member: Member, head: bytes, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    header = _find_header(head, options)
    assert header, "the format was recognised by its header"
    places = find_columns(header.names, member.name, options)
    needed = max(places[field] for field in vocabulary.REQUIRED)

    def blocks(tally: Tally) -> Iterator[Columns]:
        with member.open() as stream:
            for columns in delimited.read_columns(stream, member.name, header, list(places.values()), needed, tally):
                yield dict(zip(places, columns, strict=True))

    return read_blocks(blocks, places, member.name, options, tally)


FORMAT = Format(_find_header, _read)
