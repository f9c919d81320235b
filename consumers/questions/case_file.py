"""One printable page on a vessel for a period, which needs no other file."""

import base64
import io
from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

import numpy as np

from wakeline.base.text import iso_seconds
from wakeline.base.toolkit.arrays import Table, take
from wakeline.consumers import fields
from wakeline.consumers.questions.records import Records
from wakeline.consumers.questions.story import Story, episodes_of, story_of
from wakeline.consumers.results.labels import numbers_text, placed_labels
from wakeline.consumers.results.pages import render_page
from wakeline.consumers.results.sketch import Sketch, ZoneShapes, line
from wakeline.consumers.results.spreadsheet import write_rows
from wakeline.consumers.results.wording import vessel_title
from wakeline.consumers.store.legs import STILL_GAP_S
from wakeline.consumers.store.verdicts import Verdicts
from wakeline.stream.alerts.phrases import duration_text

_MAP = 720, 400
_MOST_DRAWN, _MOST_PRINTED, _MOST_PARTNERS = 4000, 80, 30
_MARGIN_S, _MARK_PIXELS = 1800, 14


def _clock(moment: float | str) -> str:
    return f"{datetime.fromtimestamp(iso_seconds(moment) if isinstance(moment, str) else moment, UTC):%d %b %Y %H:%M}"


def _lines(sketch: Sketch, points: Table) -> dict[str, list[str]]:
    """Where she was heard, and straight across each silence."""
    stretches = np.split(points, 1 + np.flatnonzero(np.diff(points["time"]) > STILL_GAP_S)) if len(points) else []
    every = 1 + len(points) // _MOST_DRAWN
    heard = [np.append(each[::every], each[-1:]) for each in stretches]
    silent = [np.append(one[-1:], other[:1]) for one, other in pairwise(stretches)]
    return {
        name: [line(*sketch.project(each["lat"], each["lon"])) for each in ways]
        for name, ways in (("heard", heard), ("silent", silent))
    }


def _marks(sketch: Sketch, story: Story) -> list[dict[str, Any]]:
    """Entries of the story that would overlap on the map share a mark."""
    marks: list[dict[str, Any]] = []
    for number, entry in enumerate(story.entries, 1):
        if entry.lat is not None and entry.lon is not None:
            x, y = sketch.spot(entry.lat, entry.lon)
            near = (mark for mark in marks if np.hypot(mark["at"][0] - x, mark["at"][1] - y) < _MARK_PIXELS)
            if not (mark := next(near, None)):
                marks.append(mark := {"at": (x, y), "numbers": [], "alert": False})
            mark["numbers"].append(number)
            mark["alert"] |= entry.severity in ("warning", "critical")
    texts = [numbers_text(mark["numbers"]) for mark in marks]
    labels = placed_labels([mark["at"] for mark in marks], texts, sketch.width, sketch.height)
    return [mark | label | {"text": text} for mark, label, text in zip(marks, labels, texts, strict=True)]


def _meetings(story: Story) -> list[dict[str, Any]]:
    return [activity for activity in story.activities if activity["other_mmsi"]]


def _map(records: Records, story: Story, zones: ZoneShapes) -> dict[str, Any] | None:
    if not len(points := story.points):
        return None
    sketch, others = Sketch(points["lat"], points["lon"], zones, *_MAP), []
    for meeting in _meetings(story)[:_MOST_PARTNERS]:
        until = iso_seconds(meeting["end"]) if meeting["end"] else float(points["time"][-1])
        way = records.tracks.points(meeting["other_mmsi"], iso_seconds(meeting["start"]) - _MARGIN_S, until + _MARGIN_S)
        others += _lines(sketch, way)["heard"]
    return {"sketch": sketch, **_lines(sketch, points), "others": others, "marks": _marks(sketch, story)}


def _partners(records: Records, story: Story, since: float | None, until: float | None) -> list[dict[str, Any]]:
    """Those that she met, or had an alert with; and whom else each of them met."""
    mmsi, shared = story.vessel["mmsi"], defaultdict(list)
    for meeting in _meetings(story):
        lasted = f"for {duration_text(meeting['duration_s'])}" if meeting["end"] else "and had not parted"
        shared[meeting["other_mmsi"]].append(f"Met on {_clock(meeting['start'])} {lasted}")
    for episode in (each for each in story.episodes if each["other_mmsi"]):
        other = episode["mmsi"] if episode["other_mmsi"] == mmsi else episode["other_mmsi"]
        shared[other].append(f"{episode['kind'].capitalize()} alert on {_clock(episode['raised'])}")
    known, partners = records.tracks.vessels(list(shared)), []
    for other, together in shared.items():
        met = (each for each in records.activities_of(other, since, until) if each["other_mmsi"] not in (None, mmsi))
        alerts = (each for each in episodes_of(records, other, since, until) if each["severity"] != "info")
        own = (
            each["kind"]
            for each in alerts
            if mmsi not in (each["mmsi"], each["other_mmsi"]) and each["verdict"] != "false"
        )
        theirs = Counter(f"{each['other_name'] or 'A vessel'} (MMSI {each['other_mmsi']})" for each in met)
        vessel = known.get(other, {"mmsi": other, "name": None, "type": "unknown", "flag": None})
        partners.append({"vessel": vessel, "together": together, "theirs": theirs, "alerts": Counter(own)})
    return partners


def _reports(points: Table) -> list[dict[str, Any]]:
    columns = {"time": fields.times(points["time"].astype(float))} | fields.rounded(points, lat=5, lon=5, sog=1, cog=1)
    return fields.records(columns)


def _printed(story: Story) -> Table:
    """Those on each side of every turn of the story, and then others, evenly."""
    count = len(story.points)
    moments = [entry.time for entry in story.entries] + [
        iso_seconds(each["end"]) for each in story.activities if each["end"]
    ]
    after = np.searchsorted(story.points["time"], np.floor(moments), "right")
    key_rows = np.unique(np.clip([after - 1, after], 0, count - 1)) if count else np.empty(0, int)
    even = np.linspace(0, count - 1, min(count, max(0, _MOST_PRINTED - len(key_rows)))).astype(int)
    return take(story.points, np.union1d(key_rows, even))


def _attached(points: Table) -> str:
    text = io.StringIO()
    write_rows(text, [("time", "lat", "lon", "sog", "cog"), *(list(row.values()) for row in _reports(points))])
    return base64.b64encode(text.getvalue().encode()).decode()


def case_file(
    records: Records,
    mmsi: int,
    since: float | None,
    until: float | None,
    zones: ZoneShapes,
    watched: Collection[int] = (),
) -> str:
    story, verdicts = story_of(records, mmsi, since, until), Verdicts(records.history)
    times = story.points["time"].tolist() or [iso_seconds(story.vessel["time"])]
    return render_page(
        "questions/case_file.html.j2",
        story=story,
        vessel=story.vessel,
        since=min(times[0], until or 2**32) if since is None else since,
        until=max(times[-1], since or 0) if until is None else until,
        risk=records.risks(since, until, watched).get(mmsi),
        map=_map(records, story, zones),
        logs={episode["episode"]: verdicts.of(episode["episode"]) for episode in story.episodes},
        partners=_partners(records, story, since, until),
        reports=_reports(_printed(story)),
        attached=_attached(story.points),
        doubted=len(records.tracks.rivals(mmsi, since or 0, until or 2**32)),
        clock=_clock,
        title=vessel_title,
    )
