"""Learns what vessels do at each place. Minutes must be in order of vessel, track and time."""

import math
from typing import Annotated

import numpy as np
import pandas as pd
from numpy.lib.recfunctions import structured_to_unstructured, unstructured_to_structured
from scipy import sparse

from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import kernel
from wakeline.base.toolkit.records import Record, i8, restored
from wakeline.base.vessel_classes import Size
from wakeline.models.history import History, TimeSpan, remember
from wakeline.models.minute import RESTING_SAMPLE_MINUTES
from wakeline.models.places.grid import LEVELS, GridLevel, cell_key
from wakeline.models.places.traffic import (
    BANDS,
    DIRECTIONS,
    STOPPING_SHARE,
    Occasions,
    Place,
    Traffic,
    Usage,
    band_of,
    routine_key,
    with_lanes,
    with_stops,
)

_PRIOR_VESSELS = 3  # a cell counts its parent's averages as so many vessels


class _Keys(Record):
    cells: Annotated[Table, "<i8", LEVELS]
    presence: i8
    routine: i8


@kernel
def _measure(minutes: Table, history: History, usages: Table, keys: Table) -> None:
    for row in range(len(minutes)):
        minute, usage = minutes[row], usages[row]
        if row and (minute.mmsi != minutes[row - 1].mmsi or minute.track != minutes[row - 1].track):
            history.time = 0
        remember(history, minute)
        usual = history.spans[TimeSpan.HALF_HOUR].speed
        usage.speed, usage.speed_squared = math.log1p(minute.sog), math.log1p(minute.sog) ** 2
        usage.slowed = max(0.0, usual - minute.sog) / (usual + 2)
        usage.hastened = max(0.0, minute.sog - usual) / (minute.sog + 2)
        usage.turning = math.log1p(0.6 * history.spans[TimeSpan.THREE_MINUTES].turning)
        usage.company = math.log1p(minute.close_count)
        usage.stopped = minute.sog <= UNDER_WAY_KN or np.isnan(minute.cog)
        band = band_of(minute.sog)
        usage.paced[(int(band) + 1) % BANDS], usage.paced[int(band)] = band % 1, 1 - band % 1
        if not usage.stopped:
            sector = minute.cog / 360 * DIRECTIONS
            usage.headed[int(sector) % DIRECTIONS] = 1 - sector % 1
            usage.headed[(int(sector) + 1) % DIRECTIONS] = sector % 1
        for level in range(LEVELS):
            keys[row].cells[level] = cell_key(level, minute.lat, minute.lon, minute.size == Size.LARGE)
        keys[row].presence, keys[row].routine = routine_key(minute, False), routine_key(minute, True)


def _sums(groups: Table, values: Table, weights: Table) -> Table:
    return sparse.csr_array((weights.astype(np.float32), (groups, np.arange(len(groups))))) @ values


def _usages(values: Table) -> Table:
    return unstructured_to_structured(values.astype(np.float32), Usage.dtype)


class TrafficCounts:
    """Measures the minutes once, to learn from any choice of their vessels."""

    def __init__(self, minutes: Table) -> None:
        usages, keys = Usage.table(len(minutes)), _Keys.table(len(minutes))
        _measure(minutes, History.blank(), usages, keys)
        measures, active = structured_to_unstructured(usages), minutes["active"]
        weights, large = np.where(active, 1, RESTING_SAMPLE_MINUTES), keys["cells"][:, GridLevel.AREA] & 1
        alike = [active & (large == size) for size in (0, 1)]
        prior = _usages(np.array([measures[rows if rows.any() else active].mean(axis=0) for rows in alike]))
        prior["headed"] = (1 - prior["stopped"][:, None]) / DIRECTIONS
        self._prior = structured_to_unstructured(prior)
        # A visit is all of one vessel's minutes in one cell.
        self._visits = []
        for level in range(LEVELS):
            cell_of = pd.factorize(keys["cells"][:, level])[0]
            visit_of = pd.factorize(cell_of << 32 | minutes["mmsi"])[0]
            first = np.unique(visit_of, return_index=True)[1]
            averages = _sums(visit_of, measures, weights) / np.bincount(visit_of, weights).astype(np.float32)[:, None]
            self._visits.append((minutes["mmsi"][first], keys["cells"][first], averages))
        times = pd.Series(np.tile(minutes["time"], 2)).groupby(np.append(keys["presence"], keys["routine"]))
        spans = times.agg(["min", "max"])
        self._routine_keys = spans.index.to_numpy().copy()
        self._routines = unstructured_to_structured(np.ascontiguousarray(spans), Occasions.dtype)

    def traffic(self, without: Table) -> Traffic:
        """The places as they would be had these MMSIs never been seen. Routines are their own, and all are kept."""
        all_keys, all_places = [], []
        parent_keys, parents, parent_vessels = np.arange(2), self._prior, np.zeros((2, LEVELS), np.float32)
        for level, (mmsis, cells, averages) in enumerate(self._visits):
            kept = ~np.isin(mmsis, without)
            cells = cells[kept]
            keys, first, cell_of, count = np.unique(cells[:, level], True, True, True)
            parent = np.searchsorted(parent_keys, cells[first, level - 1]) if level else keys & 1
            totals = _sums(cell_of, averages[kept], np.ones(len(cells))) + _PRIOR_VESSELS * parents[parent]
            parents, parent_vessels = totals / (count + _PRIOR_VESSELS)[:, None], parent_vessels[parent]
            parent_keys, parent_vessels[:, level] = keys, count
            if level == GridLevel.BLOCK:
                stops = keys, np.bincount(cell_of, _usages(averages[kept])["stopped"] > STOPPING_SHARE)
            places = restored(_usages(parents), Place)
            places["vessels"] = parent_vessels
            all_keys.append(keys)
            all_places.append(places)
        keys, places = np.concatenate(all_keys), np.concatenate([*all_places, Place.table(1)])
        return Traffic(keys, with_stops(keys, with_lanes(places), *stops), self._routine_keys, self._routines)
