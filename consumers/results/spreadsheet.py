"""CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import IO

# Anyone with a radio can name a ship `=1+1`. Where lists are parted by semicolons, a cell also starts after one.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])")


def _cells(row: Sequence[object]) -> list[object]:
    return [
        _FORMULA_START.sub(r"\1'", value) if isinstance(value, str) and _FORMULA_START.search(value) else value
        for value in row
    ]


def write_rows(file: IO[str], rows: Iterable[Sequence[object]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(map(_cells, rows))


def write_records(file: IO[str], columns: Sequence[str], records: Iterable[Mapping[str, object]]) -> None:
    write_rows(file, [columns, *([record[name] for name in columns] for record in records)])
