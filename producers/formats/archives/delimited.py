"""Text tables as people save them: any common separator, a title above the header, blank, ragged or broken rows."""

import csv
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from wakeline.producers.formats.archives import vocabulary
from wakeline.producers.formats.archives.containers import Member
from wakeline.producers.formats.archives.sheets import Columns, Sheet
from wakeline.producers.formats.lines import line_blocks
from wakeline.producers.formats.text_files import HEAD_BYTES
from wakeline.producers.messages import Tally

Prepare = Callable[[bytes], bytes]

_SEPARATORS = ",;\t|"
_MAX_TITLE_LINES = 200
_PIECE_BYTES = 1 << 15
_BLANK_START = re.compile(rb"\n[^\w\n-]")
_LINE = re.compile(rb"[^\r\n]+")


@dataclass(frozen=True)
class Header:
    names: list[str]
    separator: str
    end: int  # its offset in the file


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # an enormous cell
        return [line[:1]]


def find_header(head: bytes, merit: Callable[[list[str]], int], enough: float = math.inf) -> Header | None:
    """The line near the top, and the separator, that give the most known names."""
    best, most = None, 0
    for _, line in zip(range(_MAX_TITLE_LINES), _LINE.finditer(head), strict=False):
        for separator in _SEPARATORS:
            names = _split(line[0][:8192].decode("utf-8-sig", "replace"), separator)
            if (known := merit(names)) > most:
                best, most = Header(names, separator, line.end()), known
        if most >= enough:
            break
    return best


def _read_tidy(block: bytes, header: Header, wanted: Sequence[int]) -> list[pa.Array] | None:
    names = [str(index) for index in range(len(header.names))]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(block),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            arrow_csv.ParseOptions(delimiter=header.separator),
            arrow_csv.ConvertOptions(
                include_columns=[names[index] for index in wanted],
                column_types=dict.fromkeys(names, pa.string()),
                strings_can_be_null=True,
                null_values=[""],
            ),
        )
    except pa.ArrowInvalid:
        return None
    # A stray quote swallows the rows after it.
    if b'"' in block and table.num_rows != len(block.strip().splitlines()):
        return None
    return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]


def _rows(block: bytes, header: Header) -> Iterator[list[str]]:
    lines = [line.decode(errors="replace") for line in _LINE.findall(block)][::-1]
    while lines:
        line = lines.pop()
        if line.count('"') % 2:
            whole = f"{line} {lines[-1]}" if lines and lines[-1].count('"') % 2 else ""
            broken = line.count(header.separator) < len(header.names) - 1
            if whole and broken and len(_split(whole, header.separator)) == len(header.names):  # a cell of two lines
                line = whole
                lines.pop()
            else:
                line = line.replace('"', "")
        yield _split(line, header.separator)


def _read_untidy(block: bytes, header: Header, wanted: Sequence[int], needed: int) -> tuple[list[pa.Array], int]:
    width, kept, ragged = len(header.names), [], 0
    for cells in _rows(block, header):
        if not any(map(str.strip, cells)):
            continue
        # A short row may have been cut inside its last cell, so that cell must not be one that places the vessel.
        if any(map(str.strip, cells[width:])) or len(cells) < min(width, needed + 2):
            ragged += 1
        else:
            kept.append(cells + [""] * (width - len(cells)))
    return [pa.array([cells[index] or None for cells in kept], pa.string()) for index in wanted], ragged


def _pieces(block: bytes) -> Iterator[bytes]:
    """Whole lines, never parted inside a quoted cell of two."""
    start = 0
    while start < len(block):
        end = block.find(b"\n", start + _PIECE_BYTES) + 1
        while end and block.count(b'"', block.rfind(b"\n", 0, end - 1) + 1, end) % 2:
            end = block.find(b"\n", end) + 1
        end = end or len(block)
        yield block[start:end]
        start = end


def _read_mended(block: bytes, header: Header, wanted: Sequence[int], needed: int) -> tuple[list[pa.Array], int]:
    """Only the pieces that hold an untidy row are read the slow way."""
    parts, ragged = [], 0
    for piece in _pieces(block):
        columns = _read_tidy(piece, header, wanted)
        if columns is None:
            columns, count = _read_untidy(piece, header, wanted, needed)
            ragged += count
        parts.append(columns)
    return [pa.concat_arrays(column) for column in zip(*parts, strict=True)], ragged


def _whole_rows(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The first line of a quoted cell of two waits for the block that has the second."""
    held = b""
    for block in blocks:
        block = held + block
        lines = block.splitlines(keepends=True) if block.count(b'"', block.rfind(b"\n", 0, -1) + 1) % 2 else []
        unpaired = sum(1 for _ in takewhile(lambda line: line.count(b'"') % 2, reversed(lines))) % 2
        cut = len(block) - (len(lines[-1]) if unpaired else 0)
        held = block[cut:]
        if cut:
            yield block[:cut]
    if held:
        yield held


def _blocks(
    stream: IO[bytes], source: str, header: Header, places: Mapping[str, int], tally: Tally, prepare: Prepare
) -> Iterator[Columns]:
    wanted = list(places.values())
    needed = max((place for field, place in places.items() if field in vocabulary.REQUIRED), default=-1)
    stream.read(header.end)
    for block in map(prepare, _whole_rows(line_blocks(stream, source, tally))):
        columns = _read_tidy(block, header, wanted)
        if columns is None:
            columns, ragged = _read_mended(block, header, wanted, needed)
            tally.drop(source, "wrong number of cells", ragged)
            if any(pc.any(pc.match_substring(column, "\ufffd")).as_py() for column in columns):
                tally.warn_of_encoding(source)
        yield dict(zip(places, columns, strict=True))


def _is_plain(lines: bytes, header: Header) -> bool:
    """With no quote, padded cell or row of empty cells, both readers give the same."""
    separator = header.separator.encode()
    return b'"' not in lines and separator + b" " not in lines and not _BLANK_START.search(lines.replace(b"\r", b"\n"))


def sheet_of(member: Member, head: bytes, header: Header, prepare: Prepare = bytes) -> Sheet:
    """`prepare` is given whole lines, before they are cut into cells."""
    top, every = prepare(head[header.end :]), range(len(header.names))
    plain = _read_tidy(top, header, every) if _is_plain(top, header) else None
    first = plain or _read_untidy(top, header, every, -1)[0]
    is_in_sample = bool(plain and len(plain[0])) and len(head) < HEAD_BYTES

    def blocks(places: Mapping[str, int], tally: Tally) -> Iterator[Columns]:
        if is_in_sample:
            yield {field: first[place] for field, place in places.items()}
            return
        with member.open() as stream:
            yield from _blocks(stream, member.name, header, places, tally, prepare)

    return Sheet(member.name, header.names, first.__getitem__, blocks, is_in_sample=is_in_sample)
