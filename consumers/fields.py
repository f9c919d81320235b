"""The public fields of steps, segments and tracks: the columns of the CSV files, and the keys on `wakeline.scores`."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

import numpy as np

from wakeline.base.seamanship import NO_STATUS
from wakeline.base.text import name_text
from wakeline.base.toolkit.arrays import Table, take
from wakeline.base.vessel_classes import GROUP_OF, GROUPS
from wakeline.base.writing import TIME, TRUTH, WHOLE, Column, iso_times
from wakeline.models.routes.forecasting import forecast
from wakeline.models.routes.points import HORIZONS_S, Routes
from wakeline.models.tadfm.scoring import NOT_SCORED
from wakeline.stream.behaviours.registry import REASONS
from wakeline.stream.output import CloudEvent
from wakeline.stream.vessels import vessel_facts

Columns = dict[str, Table]  # unknown values are masked
Fields = dict[str, Column]  # as the engine gave them, each with the way to write it

IDENTITY = ("flag", "imo", "call_sign", "draught", "destination")
ACTIVITY_COLUMNS = (
    *("kind", "mmsi", "other_mmsi", "start", "end", "lat", "lon", "place", "locode", "site", "duration_s"),
    *("name", "type", "length", *IDENTITY, "other_name", "start_seen", "berths"),
    *("end_lat", "end_lon", "implied_kn", "reception", "worked_s", "activity", "inferred"),
)
DETECTION_COLUMNS = (
    *("time", "lat", "lon", "length", "mmsi", "name", "type", "heard", "off_m", "reception", "witnesses", "chance"),
)
_IDENTIFYING = ("mmsi", "craft", "name", "ship_type", "length", "imo", "call_sign", "draught", "destination")


def times(seconds: Table) -> Table:
    return np.ma.array(iso_times(seconds), object, mask=np.isnan(seconds))


def styled(table: Table, **styles: int) -> Fields:
    return {name: Column(table[name], style) for name, style in styles.items()}


def _shown(values: Table, style: int) -> Table:
    if style == TIME:
        return times(values)
    if style >= 0:
        return np.ma.masked_invalid(np.round(values.astype(float), style))
    if values.dtype.kind != "f":
        return values
    return np.ma.array(np.nan_to_num(values).astype(bool if style == TRUTH else int), mask=np.isnan(values))


def columns_of(fields: Fields) -> Columns:
    return {name: _shown(*column) for name, column in fields.items()}


def rounded(table: Table, **digits: int) -> Columns:
    return columns_of(styled(table, **digits))


def texts(stored: Table) -> Table:
    distinct, place_of = np.unique(stored, return_inverse=True)
    return np.ma.masked_equal(np.array([name_text(text) for text in distinct.tolist()], object)[place_of], "")


def _particulars(table: Table) -> Columns:
    return {
        "name": texts(table["name"]),
        "type": np.array(GROUPS, object)[GROUP_OF[table["ship_type"]]],
        "length": np.ma.masked_equal(table["length"], 0),
    }


def _identities(tracks: Table) -> Columns:
    facts = [
        vessel_facts(SimpleNamespace(**dict(zip(_IDENTIFYING, row, strict=True))))
        for row in tracks[list(_IDENTIFYING)].tolist()
    ]
    columns = {name: np.array([each[name] for each in facts], object) for name in ("type", *IDENTITY)}
    return {name: np.ma.array(column, mask=np.equal(column, None)) for name, column in columns.items()}  # type: ignore[call-overload]


def identity_columns(tracks: Table) -> Columns:
    return _particulars(tracks) | _identities(tracks)


def step_fields(steps: Table) -> Fields:
    fields = styled(steps, mmsi=WHOLE, track=WHOLE, time=TIME, lat=6, lon=6, sog=2, cog=1, heading=1)
    return fields | styled(steps, dbn_bits=3, score=3) | {"outside_model_area": Column(steps["outside"], TRUTH)}


def step_columns(steps: Table, named: bool = False) -> Columns:
    own = {"status": np.ma.masked_equal(steps["status"], NO_STATUS), **_particulars(steps)} if named else {}
    return columns_of(step_fields(steps)) | own


def forecast_fields(routes: Routes, outsets: Table) -> Fields:
    places, each = forecast(routes, outsets).places.ravel(), len(HORIZONS_S)
    return {
        "mmsi": Column(np.repeat(outsets["mmsi"], each), WHOLE),
        "time": Column(np.repeat(outsets["issued"], each), TIME),
        "ahead_min": Column(np.tile(HORIZONS_S / 60, len(outsets)), WHOLE),
        **styled(places, lat=5, lon=5),
        "radius_m": Column(places["radius_m"].round(), WHOLE),
    }


def segment_fields(segments: Table) -> Fields:
    unscored = segments["cluster"] == NOT_SCORED
    return {
        **styled(segments, mmsi=WHOLE, track=WHOLE, start=TIME, end=TIME),
        **styled(segments, start_lat=6, start_lon=6, end_lat=6, end_lon=6, length_m=0, similarity_z=3),
        "cluster": Column(np.where(unscored, np.nan, segments["cluster"]), WHOLE),
        "anomalous": Column(np.where(unscored, np.nan, segments["anomalous"]), TRUTH),
    }


def segment_columns(segments: Table) -> Columns:
    return columns_of(segment_fields(segments))


def strangest_first(tracks: Table) -> Table:
    return take(tracks, np.lexsort((tracks["track"], tracks["mmsi"], -tracks["score"])))


def track_columns(tracks: Table) -> Columns:
    return {
        **{
            "mmsi": tracks["mmsi"],
            **_particulars(tracks),
            "start": times(tracks["start"]),
            "end": times(tracks["end"]),
        },
        **rounded(tracks, score=4, dbn_bits=3, summary_bits=3, tadfm_ratio=4),
        "reason": np.ma.masked_equal(np.array(REASONS, object)[tracks["reason"]], ""),
        "peak_time": times(tracks["peak_time"]),
        **{name: tracks[name] for name in ("track", "reports", "steps")},
        **rounded(tracks, length_m=0, outside_share=3, dbn_peak_bits=3, tadfm_peak=3),
        **_identities(tracks),
    }


def activity_rows(events: Iterable[CloudEvent]) -> list[dict[str, Any]]:
    """One for each activity, as its latest event has it, in order of start."""
    latest = {event["data"]["activity"]: event["data"] for event in events}
    ordered = sorted(latest.values(), key=lambda data: (data["start"], data["mmsi"], data["activity"]))
    return [{name: flat.get(name) for name in ACTIVITY_COLUMNS} for flat in (data | data["vessel"] for data in ordered)]


def records(columns: Columns) -> list[dict[str, Any]]:
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]
