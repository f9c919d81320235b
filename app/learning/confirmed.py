"""The stretches that officers have confirmed as anomalous. Training must not take them for normal."""

import json
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.text import iso_seconds
from wakeline.base.toolkit.arrays import Table, take
from wakeline.consumers.store import history
from wakeline.consumers.store.verdicts import Verdicts

_LEAD_S = 1800.0  # by judgement: the manoeuvre that led up to it


class Stretch(NamedTuple):
    mmsi: int
    start: float
    end: float


def _seconds(text: str | None) -> float:
    return iso_seconds(text) if text else np.inf


def _stretches(log: Iterable[dict[str, Any]]) -> list[Stretch]:
    """An acknowledgement of a later finding takes no confirmation back."""
    judged = {said["episode"]: said for said in log if said["action"] in ("confirmed", "false", "reopened")}
    return [
        Stretch(mmsi, _seconds(said["alert"]["since"]) - _LEAD_S, _seconds(said.get("cleared")))
        for said in judged.values()
        if said["action"] == "confirmed"
        for mmsi in {said["alert"]["mmsi"], said["alert"].get("other_mmsi"), *said["alert"].get("mmsis", ())} - {None}
    ]


def confirmed_in(path: Path) -> list[Stretch]:
    """A state folder, or the console's export of its verdicts."""
    if path.is_dir():
        if not (path / history.FILE).is_file():
            return []
        stored = history.History(path, owner=False)
        with closing(stored.database):
            return _stretches(Verdicts(stored).since(0))
    try:
        with path.open(encoding="utf-8-sig") as lines:
            return _stretches(json.loads(line) | {"track": None} for line in lines if line.strip())
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise WakelineError(f"{path} is not an export of /api/verdicts.jsonl: {error!r}") from error


def without(stretches: Iterable[Stretch], table: Table, first: str, last: str) -> Table:
    """The rows that overlap none of them, by the fields that hold their first and last moments."""
    kept, vessels = np.ones(len(table), bool), set(np.unique(table["mmsi"]).tolist())
    for mmsi, start, end in (each for each in stretches if each.mmsi in vessels):
        kept &= (table["mmsi"] != mmsi) | (table[last] < start) | (table[first] > end)
    return table if kept.all() else take(table, kept)
