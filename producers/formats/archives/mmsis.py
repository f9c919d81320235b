"""A table's MMSIs, which a spreadsheet may have rounded, or a researcher replaced with other ids."""

import hashlib
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells, matching, vocabulary
from wakeline.producers.messages import Tally

_LIMIT = 1 << 30
_ROUNDED = r"^\d([.,]\d{0,5})?[eE]\+?(0?[89]|1\d)$|^\d[.,]\d{6,7}[eE]\+0?8$"
_WHOLE = r"^\d[.,]\d{8,}[eE]\+?0?8$"
_UNUSED_COUNTRIES = [hundreds + rest for hundreds in range(200, 700, 100) for rest in range(80, 100)]
_MMSI = re.compile(r"[0-9]{9}|[2-7][0-9]{6}")  # a base station's may have lost its zeros
_MOST_IDS = 1 << 20
_NO_ID = re.compile(r"(?i)|0|-1|n/?a|nan|null|none|unknown")


def _rounded(column: pa.Array) -> Table:
    """A program that drops only zeros, as in 4.779596E+08, writes the other MMSIs with all their digits."""
    text = cells.as_text(column)
    rounded = pc.match_substring_regex(text, _ROUNDED).to_numpy(zero_copy_only=False)
    return rounded & (rounded.any() and not pc.any(pc.match_substring_regex(text, _WHOLE)).as_py())


def _are_digits(column: pa.Array) -> bool:
    """A quick look, as most files have nothing else."""
    return bool(pc.all(pc.ascii_is_decimal(column)).as_py())


def _may_be_rounded(column: pa.Array, mmsis: Table) -> bool:
    return bool(np.any(mmsis % 10 == 0)) and not _are_digits(column)


def _ids(column: pa.Array) -> pa.Array:
    """As text, the same however they were typed."""
    if pa.types.is_floating(column.type):
        column = pa.array([f"{value:.17g}" for value in cells.numbers(column)])
    text = cells.as_text(column)
    return text if _are_digits(text) else pc.replace_substring_regex(text, r"^([^.]*)\.0+$", r"\1")


class StandIns:
    """An MMSI for each id, with digits that no country has. It depends on the id alone, unless that one is taken."""

    def __init__(self, spares_mmsis: bool = False) -> None:
        self._spares_mmsis = spares_mmsis  # for a live feed, whose first ids say little of those to come
        self._owners: dict[int, str] = {}

    def label(self, name: str) -> bytes:
        """What to call a vessel that has no name."""
        return b"" if self._spares_mmsis and _MMSI.fullmatch(name) else name.encode()

    def of(self, name: str) -> int:
        if _NO_ID.fullmatch(name):
            return 0
        if not self.label(name):
            return int(name)
        if len(self._owners) >= _MOST_IDS and self._spares_mmsis:
            self._owners.clear()
        digest = name.encode()
        while True:
            digest = hashlib.sha256(digest).digest()
            country, serial = divmod(int.from_bytes(digest[:8]), 999_999)
            mmsi = _UNUSED_COUNTRIES[country % len(_UNUSED_COUNTRIES)] * 1_000_000 + 1 + serial
            if self._owners.setdefault(mmsi, name) == name:
                return mmsi


def are_other_ids(name: str, sample: pa.Array) -> bool:
    ids = _ids(sample).unique()
    values = cells.numbers(ids)
    least = 200_000_000 if matching.plain(name) in vocabulary.OTHER_IDS.split() else 0
    mmsis = int(np.count_nonzero((values > least) & (values < _LIMIT) & (np.floor(values) == values)))
    return mmsis < len(ids) / 2 and mmsis < sum(not _NO_ID.fullmatch(text) for text in ids.to_pylist()) / 2


def read_mmsis(column: pa.Array, stand_ins: StandIns | None, source: str, tally: Tally) -> tuple[Table, Table | None]:
    """The MMSIs, 0 where there is none, and the ids that they stand for."""
    if pa.types.is_float32(column.type):
        raise WakelineError(f"{source}: the MMSIs are 32-bit floats, which has rounded them; keep them as integers")
    if stand_ins:
        ids = _ids(column)
        mmsis, names = cells.by_value(ids, stand_ins.of, "u4"), cells.by_value(ids, stand_ins.label, object)
    else:
        values, names = cells.numbers(column), None
        mmsis = np.where((values > 0) & (values < _LIMIT) & (np.floor(values) == values), values, 0)
    if cells.is_text(column) and (stand_ins or _may_be_rounded(column, mmsis)) and (rounded := _rounded(column)).any():
        tally.cause = f"{source}: a spreadsheet has rounded the MMSIs, as in 2.19E+08; export them whole"
        tally.warn(f"{source}: rows whose MMSI was rounded are left out, lest ships be merged")
        mmsis[rounded] = 0
    return mmsis, names
