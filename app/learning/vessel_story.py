"""Finds a vessel in recorded traffic, and tells what it did in plain sentences."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.text import iso_time, name_text
from wakeline.base.toolkit.arrays import Table, take
from wakeline.cli.tables import table
from wakeline.consumers.fields import activity_rows
from wakeline.stream.activities.words import activity_sentence
from wakeline.stream.alerts.phrases import distance_text, vessel_label
from wakeline.stream.log.partitions import concerns_all
from wakeline.stream.log.records import INTERFERENCE
from wakeline.stream.output import Output, Summary
from wakeline.stream.vessels import vessel_facts

_MOST_NAMED = 10


def _plain(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()


def find_vessel(blocks: Iterable[Table], wanted: str) -> int:
    """A whole name, number or call sign comes before a part of a name."""
    known = {row for block in blocks for row in block[["mmsi", "name", "imo", "call_sign"]].tolist()}
    key, whole, partly = _plain(wanted), {}, {}
    for mmsi, name, imo, call_sign in sorted(known):
        text = name_text(name)
        if key and key in (_plain(text), _plain(name_text(call_sign)), str(mmsi), str(imo), f"imo{imo}"):
            whole[mmsi] = text
        elif key and key in _plain(text):
            partly[mmsi] = text
    found = whole or partly
    if len(found) != 1:
        some = ", ".join(f"{name} ({mmsi})" for mmsi, name in list(found.items())[:_MOST_NAMED])
        raise WakelineError(
            f"{wanted!r} could be {some}; give --mmsi" if found else f"no vessel here is called {wanted!r}"
        )
    return next(iter(found))


def concerning(mmsi: int, reports: Table) -> Table:
    """Its own rows, the clock's, and those of vessels that have it nearest, since one of them may tell of a meeting."""
    return take(
        reports,
        (reports["mmsi"] == mmsi)
        | concerns_all(reports)
        | (reports["kind"] == INTERFERENCE)
        | (reports["nearest"]["mmsi"] == mmsi),
    )


def vessel_story(mmsi: int, tracks: Table, outputs: Sequence[Output]) -> str:
    last = Summary.read(tracks[np.argmax(tracks["end"])])
    facts = vessel_facts(last)
    titles = {"flag": "flag", "imo": "IMO", "call_sign": "call sign", "destination": "bound for"}
    identity = ", ".join([f"MMSI {mmsi}", *(f"{title} {facts[name]}" for name, title in titles.items() if facts[name])])
    lines = [[iso_time(tracks["start"].min()), "Was first heard."]]
    for row in activity_rows(event for output in outputs for event in output.activities):
        if row["other_mmsi"] == mmsi:
            row |= {"mmsi": mmsi, "other_mmsi": row["mmsi"], "other_name": row["name"]}
        if row["mmsi"] == mmsi:
            lines.append([row["start"], activity_sentence(row)])
    for alert in (alert for output in outputs for alert in output.alerts if alert["type"].endswith("raised")):
        if alert["data"]["mmsi"] == mmsi and alert["data"]["severity"] != "info":
            lines.append([alert["time"], alert["data"]["summary"]])
    lines.sort(key=lambda line: line[0])
    lines.append([iso_time(last.end), f"Was last heard, having sailed {distance_text(tracks['length_m'].sum())}."])
    return f"{vessel_label(mmsi, last.ship_type, last.name)}: {identity}\n{table(lines)}"
