"""Tables of positions, or of vessels' particulars, whose columns are told by their names."""

from collections.abc import Iterator

import numpy as np

from wakeline.base.ahead import made_ahead
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, only
from wakeline.producers.formats.archives.layouts import find_places, lists_vessels, missing_column
from wakeline.producers.formats.archives.mmsis import StandIns
from wakeline.producers.formats.archives.rows import RowReader
from wakeline.producers.formats.archives.sheets import Sheet
from wakeline.producers.formats.archives.unit_check import in_our_units
from wakeline.producers.messages import MessageKind, Tally
from wakeline.producers.reading import ReadOptions


def _unchecked(sheet: Sheet, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    places = find_places(sheet, options, tally)
    if complaint := missing_column(sheet, places, options):
        raise WakelineError(complaint)
    if listing := lists_vessels(places):
        tally.warn(f"{sheet.source} has no column for lat or lon, so it is read as a list of vessels")
    reader = RowReader(sheet, places, options, tally, StandIns())
    parsing = Tally(warnings=tally.warnings, muted=tally.muted)  # its thread counts apart from this one
    try:
        blocks = sheet.blocks(places, parsing)
        for columns in blocks if sheet.is_in_sample else made_ahead(blocks):
            messages = reader.messages(columns)
            if listing:
                messages["kind"] = MessageKind.LISTED
            blank = (messages["mmsi"] == 0) & np.isnan(messages["time"]) & np.isnan(messages["lat"])
            tally.read[sheet.source] += int(np.count_nonzero(~blank))
            yield only(messages, ~blank)
    finally:
        tally.read.update(parsing.read)
        tally.dropped.update(parsing.dropped)


def read_sheet(sheet: Sheet, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    return in_our_units(_unchecked(sheet, options, tally), sheet.source, options, tally)
