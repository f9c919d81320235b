"""The lanes, anchorages and berths that a model has learned, as tables."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from wakeline.cli.tables import table
from wakeline.models.chart import marks
from wakeline.models.chart.marks import Chart, Mark
from wakeline.models.chart.sites import Patch, patches
from wakeline.models.sea.port_names import place_at

_MOST_LISTED = 20
_LEAST_LANE_CELLS = 4


def _lane(patch: Patch) -> list[object]:
    course = np.angle(np.exp(1j * np.radians(patch.cells["lane_course"].astype(float))).mean())
    along = patch.lats * np.cos(course) + patch.lons * np.cos(np.radians(patch.lats.mean())) * np.sin(course)
    ends = [f"{patch.lats[at]:.2f}, {patch.lons[at]:.2f}" for at in (along.argmin(), along.argmax())]
    return [*ends, f"{round(np.degrees(course)) % 360:03}°", int(patch.cells["lane_ships"].max())]


def _site(patch: Patch) -> list[object]:
    lat, lon = float(np.median(patch.lats)), float(np.median(patch.lons))
    return [patch.number, place_at(lat, lon, in_roads=True).get("place"), f"{lat:.2f}, {lon:.2f}", len(patch.cells)]


def _sites(chart: Chart, mark: Mark, title: str) -> Iterator[str]:
    if count := int(chart.cells["site"][chart.cells["marks"] & mark.bit != 0].max(initial=0)):
        rows = map(_site, islice(patches(chart, mark), _MOST_LISTED))
        largest = f", the largest {_MOST_LISTED}" * (count > _MOST_LISTED)
        yield f"{title}: {count}{largest}\n{table([['number', 'near', 'at', 'cells of 1 km'], *rows])}"


def chart_description(chart: Chart) -> Iterator[str]:
    if lanes := [_lane(patch) for patch in patches(chart, marks.ONE_WAY) if len(patch.cells) >= _LEAST_LANE_CELLS]:
        yield f"One-way lanes: {len(lanes)}\n{table([['from', 'to', 'course', 'ships'], *lanes[:_MOST_LISTED]])}"
    yield from _sites(chart, marks.ANCHORAGE, "Anchorages")
    yield from _sites(chart, marks.BERTH, "Groups of berths")
