"""Opens the models of earlier releases."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record, fields
from wakeline.models.chart.migration import chart_of_version_1
from wakeline.models.detector.classifier import Classifier
from wakeline.models.network.tables import Layout, Network
from wakeline.models.places.grid import GridLevel, level_of
from wakeline.models.places.traffic import (
    BAND_KN,
    DIRECTIONS,
    STOPPING_SHARE,
    Place,
    no_traffic,
    with_lanes,
    with_stops,
)
from wakeline.models.routes.points import no_routes
from wakeline.models.ship_types import TypeModel
from wakeline.models.summary.classes import Classes

if TYPE_CHECKING:
    from wakeline.models.model import Model

_AVERAGES = "speed speed_squared stopped slowed hastened turning course noise company silence"
_PLACE = np.dtype(
    [*((name, "<f4") for name in _AVERAGES.split()), ("headed", "<f4", DIRECTIONS), ("vessels", "<f4", 2)]
)
_PRIOR_ROWS = 2
_MARGIN = 1.0  # on the levels for a warning, which were never set on this traffic
_FINER_SHARE = 0.4  # version 1 counted vessels only in the two coarsest grids


def _row(arrays: Mapping[str, Table], part: str, record: type[Record]) -> Any:
    row = fields(record.blank())
    for name in row.dtype.names:
        row[name] = arrays[f"{part}.{name}"]
    return row


def _places(keys: Table, values: Table) -> Table:
    old, places = values[:-_PRIOR_ROWS].view(_PLACE)[:, 0], Place.table(len(keys) + 1)
    known = places[:-1]
    for name in ("speed", "speed_squared", "stopped", "slowed", "hastened", "turning", "headed"):
        known[name] = old[name]
    known["vessels"][:, : GridLevel.BLOCK] = old["vessels"]
    for level in (GridLevel.BLOCK, GridLevel.BERTH):
        known["vessels"][:, level] = np.ceil(known["vessels"][:, level - 1] * _FINER_SHARE) * (level_of(keys) >= level)
    # Its speeds were kept as a mean and a spread, so their bands are those of a bell curve.
    middles, variance = np.log1p(BAND_KN), np.maximum(old["speed_squared"] - old["speed"] ** 2, 0) + 0.03
    bell = np.gradient(middles) * np.exp(-((middles - old["speed"][:, None]) ** 2) / (2 * variance[:, None])) + 1e-6
    known["paced"] = bell / bell.sum(axis=1, keepdims=True)
    blocks = level_of(keys) == GridLevel.BLOCK
    stops = (old["stopped"] > STOPPING_SHARE) * known["vessels"][:, GridLevel.BLOCK]
    return with_stops(keys, with_lanes(places), keys[blocks], stops[blocks])


def from_version_2(arrays: Mapping[str, Table]) -> dict[str, Table]:
    """Its detector knew nothing of shores and ports, and gives them no weight. It has no routes."""
    old, classifier = arrays["classifier"], Classifier.table(1)
    for name in old.dtype.names or ():
        classifier[name][tuple(map(slice, old[name].shape))] = old[name]
    return {**arrays, "classifier": classifier} | {
        f"routes.{name}": each for name, each in no_routes()._asdict().items()
    }


def from_version_1(arrays: Mapping[str, Table], facts: dict[str, Any], starter: "Model") -> "Model":
    """It keeps what was learned of its area, and takes the rest from the starter."""
    calibration, keys = starter.calibration.copy(), arrays["places.keys"]
    calibration["motion"], calibration["track"] = calibration["motion_with_places"] + _MARGIN, arrays["limits.track"]
    return replace(
        starter,
        summary=Network(starter.summary.variables, _row(arrays, "summary", Layout), arrays["summary.table"]),
        classes=_row(arrays, "classes", Classes),
        types=_row(arrays, "types", TypeModel),
        calibration=calibration,
        traffic=no_traffic()._replace(keys=keys, places=_places(keys, arrays["places.values"])),
        chart=chart_of_version_1(arrays),
        facts=facts | {"migrated_from": 1},
    )
