"""Reads the user's watch list from a CSV file."""

import re
from collections.abc import Mapping
from pathlib import Path

from wakeline.base.errors import WakelineError
from wakeline.base.text import name_text
from wakeline.producers.formats.archives import delimited, matching, vocabulary
from wakeline.producers.formats.archives.cells import as_text
from wakeline.producers.formats.archives.containers import Member
from wakeline.producers.formats.text_files import opened_as_text
from wakeline.producers.messages import Tally
from wakeline.stream.alerts.kinds import SEVERITIES
from wakeline.stream.countries import flag_code
from wakeline.stream.watch_list import Entry, WatchList

MAX_BYTES = 20 << 20
_IDENTIFYING = ("mmsi", "imo", "name", "flag")
_COLUMNS = {
    **{name: vocabulary.COLUMNS[name] for name in ("mmsi", "imo", "name")},
    "flag": "flag flagstate country",
    "note": "note notes comment reason remarks",
    "severity": "severity",
}
_NOTE_LETTERS = 200
_BLANKS = ("", "-", "N/A", "NA", "NAN")


def _number(cells: Mapping[str, str], name: str, digits: int) -> int:
    text = cells.get(name, "").upper().removeprefix(name.upper()).strip(" :")
    if re.fullmatch(rf"\d\.\d{{{digits - 1}}}E\+?0?{digits - 1}", text):  # with fewer digits, it has been rounded
        return round(float(text))
    text = re.sub(r"[ ,.'](?=\d{3}\b)", "", text.removesuffix(".0"))
    if text not in _BLANKS and not re.fullmatch(rf"\d{{1,{digits}}}", text):
        raise ValueError(f"{cells[name]!r} is not an {name.upper()} number")
    return 0 if text in _BLANKS else int(text)


def _entry(cells: Mapping[str, str]) -> Entry:
    flag, severity = cells.get("flag", ""), cells.get("severity", "").lower() or "warning"
    mmsi, imo = _number(cells, "mmsi", 9), _number(cells, "imo", 7)
    if flag and not flag_code(flag) and not (mmsi or imo):
        raise ValueError(f"the flag {flag!r} is not known; give its two letters, such as PA")
    if severity not in SEVERITIES:
        raise ValueError(f"severity is {', '.join(SEVERITIES)}, not {severity!r}")
    note = cells.get("note", "")[:_NOTE_LETTERS]
    return Entry(mmsi, imo, cells.get("name", ""), flag_code(flag) or "", note, SEVERITIES.index(severity))


def read_watch_list(path: Path, encoding: str | None = None) -> WatchList:
    if path.stat().st_size > MAX_BYTES:
        raise WakelineError(f"{path} is over {MAX_BYTES >> 20} MB, the most for a watch list")
    member, head = opened_as_text(Member(str(path), lambda: path.open("rb"), True), encoding)
    header = delimited.find_header(head, lambda names: len(matching.match_columns(names, _COLUMNS, {})))
    places = matching.match_columns(header.names, _COLUMNS, {}) if header else {}
    if not header or not places.keys() & _IDENTIFYING:
        raise WakelineError(f"{path} needs a header with at least one of {', '.join(_IDENTIFYING)}")
    entries, tally = [], Tally()
    for block in delimited.sheet_of(member, head, header).blocks(places, tally):
        for row in zip(*(as_text(block[name]).to_pylist() for name in places), strict=True):
            cells = {name: name_text((cell or "").encode()) for name, cell in zip(places, row, strict=True)}
            try:
                entries += [_entry(cells)] if any(cells.get(name) for name in _IDENTIFYING) else []
            except ValueError as error:
                raise WakelineError(f"{path} cannot be used: {error}") from error
    if +tally.dropped:
        raise WakelineError(f"{path} cannot be used: a row has more or fewer cells than the header")
    return WatchList(tuple(entries))
