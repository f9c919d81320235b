"""Messages and results as pandas tables, with the columns that the commands write."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from wakeline.base.seamanship import NO_STATUS
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.base.writing import TIME, WHOLE
from wakeline.consumers import fields
from wakeline.consumers.questions import ranking
from wakeline.models.model import Model
from wakeline.models.routes.guides import Outset
from wakeline.producers.formats.json_lines import KIND_NAMES
from wakeline.producers.messages import Tally
from wakeline.stream.core.state import DOUBTS
from wakeline.stream.log.eta import eta_text
from wakeline.stream.log.records import TEXTS, RowKind
from wakeline.stream.log.texts import text_in
from wakeline.stream.output import SEGMENT, STEP, TRACK, Alert, Output, Rival

_TIMES = ("time", "start", "end", "peak_time", "since", "until", "silent_since", "silent_until")
_MAY_BE_UNKNOWN = ("other_mmsi", "imo", "length")
_ALERT_COLUMNS = (
    *("time", "change", "kind", "severity", "mmsi", "name", "lat", "lon", "summary", "since", "episode", "track"),
    *("other_mmsi", "score", "evidence", "event"),
)


@dataclass(frozen=True, repr=False)
class Result:
    tracks: pd.DataFrame  # strangest first
    segments: pd.DataFrame
    alerts: pd.DataFrame  # one row each time that an episode is raised, updated or cleared
    activities: pd.DataFrame
    steps: pd.DataFrame | None  # if they were asked for
    model: Model
    dropped: Mapping[str, int]  # reports, by reason
    rivals: pd.DataFrame  # the fixes that were in doubt
    excused: Mapping[tuple[str, str], int]  # findings, by kind and excuse
    cut: Mapping[str, int]  # the times that each limit left something out
    forecasts: pd.DataFrame | None  # if they were asked for
    vessels: pd.DataFrame  # whom to inspect first
    detections: pd.DataFrame | None  # if any were given; `mmsi` is missing for a dark vessel

    def __repr__(self) -> str:
        counts = (f"{len(getattr(self, name)):,} {name}" for name in ("tracks", "segments", "alerts", "activities"))
        return f"<Result of model {self.model.id}: {', '.join(counts)}>"


def _series(column: Any) -> Any:
    if not np.ma.isMaskedArray(column):
        return column.astype(np.int64) if column.dtype.kind == "u" else column
    values, unknown = np.ma.getdata(column), np.ma.getmaskarray(column)
    nullable = {"b": "boolean", "i": "Int64", "u": "Int64"}.get(values.dtype.kind)
    return pd.Series(values, dtype=nullable).mask(unknown).infer_objects()


def _texts(stored: Table) -> Any:
    """Many rows of few texts. Arrow finds those without sorting the rows."""
    coded = pa.array(np.ascontiguousarray(stored), pa.binary(stored.itemsize)).dictionary_encode()
    distinct = np.array(coded.dictionary.to_pylist(), stored.dtype)
    return _series(fields.texts(distinct)).array.take(coded.indices.to_numpy())


def _etas(packed: Table) -> Any:
    distinct, places = np.unique(packed, return_inverse=True)
    return _texts(np.array([eta_text(each) or "" for each in distinct.tolist()], "S12")).take(places)


def _typed(frame: pd.DataFrame) -> pd.DataFrame:
    for name in frame.columns.intersection(_TIMES):
        frame[name] = pd.to_datetime(frame[name], utc=True, format="ISO8601").dt.as_unit("ms")
    return frame.astype(dict.fromkeys(frame.columns.intersection(_MAY_BE_UNKNOWN), "Int64"))


def _frame(columns: fields.Columns) -> pd.DataFrame:
    return _typed(pd.DataFrame({name: _series(column) for name, column in columns.items()}))


def message_frame(messages: Table) -> pd.DataFrame:
    kinds, kind_of = np.unique(messages["kind"], return_inverse=True)
    texts, holders = np.full(len(messages), None, object), ["name", "call_sign", "destination"]
    if len(rows := np.flatnonzero(np.isin(messages["kind"], TEXTS))):
        texts[rows], messages = [text_in(*parts) for parts in messages[holders][rows].tolist()], messages.copy()
        messages[holders][rows] = b""
    no_aid = messages["kind"] != RowKind.AID
    return _frame(
        {
            "kind": pd.Series([KIND_NAMES[kind] for kind in kinds]).array.take(kind_of),
            "mmsi": messages["mmsi"],
            "time": np.round(messages["time"] * 1000).astype("datetime64[ms]"),
            **fields.rounded(messages, lat=7, lon=7, sog=2, cog=2, heading=1),
            "status": np.ma.masked_equal(messages["status"], NO_STATUS),
            "doubtful": messages["doubtful"],
            "name": _texts(messages["name"]),
            **{name: np.ma.masked_equal(messages[name], 0) for name in ("ship_type", "length", "width", "imo")},
            "call_sign": _texts(messages["call_sign"]),
            "draught": np.ma.masked_equal(messages["draught"].astype(float).round(2), 0),
            "destination": _texts(messages["destination"]),
            "eta": _etas(messages["eta"]),
            "text": pd.Series(texts, dtype="str").array,
            "aid_type": np.ma.masked_where(no_aid | (messages["aid_type"] == 0), messages["aid_type"]),
            "virtual": np.ma.masked_where(no_aid, messages["is_virtual"]),
            "off_position": np.ma.masked_where(no_aid, messages["off_position"]),
        }
    )


def _alert_row(alert: Alert) -> dict[str, Any]:
    data = alert["data"]
    summary = {"time": alert["time"], "change": alert["type"].rpartition(".")[2], "event": alert}
    return data | data["vessel"] | data["position"] | summary


def frame_of(rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
    return _typed(pd.DataFrame(rows, columns=list(columns)))


def _detection_frame(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=list(fields.DETECTION_COLUMNS))
    wholes = dict.fromkeys(("mmsi", "off_m", "witnesses"), "Int64")
    return _typed(frame.assign(length=frame["length"].astype(float).round())).astype(wholes | {"heard": "boolean"})


class Gatherer:
    def __init__(self, with_steps: bool, with_forecasts: bool) -> None:
        self._with_steps, self._with_forecasts = with_steps, with_forecasts
        self._outputs: list[Output] = []

    def add(self, output: Output) -> None:
        kept = Output(segments=output.segments.copy(), tracks=output.tracks.copy(), rivals=output.rivals.copy())
        kept.alerts, kept.activities, kept.outsets = output.alerts, output.activities, output.outsets
        if self._with_steps:
            kept.steps = output.steps.copy()
        self._outputs.append(kept)

    def result(self, model: Model, tally: Tally, detected: Sequence[Mapping[str, Any]] | None) -> Result:
        outputs = self._outputs
        tracks, alerts = (
            joined([output.tracks for output in outputs], TRACK),
            [each for output in outputs for each in output.alerts],
        )
        activities = [event for output in outputs for event in output.activities]
        steps = joined([output.steps for output in outputs], STEP)
        rivals = joined([output.rivals for output in outputs], Rival.dtype)
        outsets = joined([output.outsets for output in outputs], Outset.dtype)
        doubted = fields.styled(rivals, mmsi=WHOLE, track=WHOLE, time=TIME, lat=6, lon=6, sog=2, cog=1)
        return Result(
            _frame(fields.track_columns(fields.strangest_first(tracks))),
            _frame(fields.segment_columns(joined([output.segments for output in outputs], SEGMENT))),
            frame_of([_alert_row(alert) for alert in alerts], _ALERT_COLUMNS),
            frame_of(fields.activity_rows(activities), fields.ACTIVITY_COLUMNS),
            _frame(fields.step_columns(steps)) if self._with_steps else None,
            model,
            dict(+tally.dropped),
            _frame(fields.columns_of(doubted) | {"doubt": np.array(DOUBTS, object)[rivals["doubt"]]}),
            dict(+tally.excused),
            dict(+tally.cut),
            _frame(fields.columns_of(fields.forecast_fields(model.routes, outsets))) if self._with_forecasts else None,
            frame_of(ranking.of_recording(tracks, alerts, activities), ranking.COLUMNS),
            None if detected is None else _detection_frame(detected),
        )
