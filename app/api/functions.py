"""`decode`, `train`, `score`, `presence` and `case_file`, as Python calls them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Protocol, TypedDict, Unpack

import pandas as pd

from wakeline.api import jobs
from wakeline.api.policy import policy_of
from wakeline.api.questions import Inquiry
from wakeline.api.results import Gatherer, Result, frame_of, message_frame
from wakeline.base.errors import WakelineError
from wakeline.base.text import period_edge
from wakeline.base.toolkit.arrays import joined
from wakeline.consumers.questions.areas import area_asked
from wakeline.models.model import Model
from wakeline.models.scorer import DEFAULT_BUDGET
from wakeline.producers.messages import MESSAGE, Tally
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sources import read_in_order


class AnyTable(Protocol):
    """A pandas or Polars DataFrame, an Arrow table, or anything else that Arrow can take."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


AnyPath = str | os.PathLike[str]
Source = AnyPath | AnyTable
GeoJson = AnyPath | Mapping[str, Any]
Moment = datetime | str | None  # UTC, unless it has a zone


class Reading(TypedDict, total=False):
    """How the sources are read, as the commands' flags of the same names say."""

    columns: Mapping[str, str]
    date_order: Literal["day-first", "month-first", "year-first"]
    time_zone: str
    speed_unit: str
    encoding: str


def _sources(source: Source | Sequence[Source]) -> list[Any]:
    given = list(source) if isinstance(source, list | tuple) else [source]
    for each in given or [source]:
        if not isinstance(each, str | os.PathLike) and not hasattr(each, "__arrow_c_stream__"):
            raise TypeError(f"a source is a path or a pandas, Polars or Arrow table, not {type(each).__name__}")
    return [os.fspath(each) if isinstance(each, os.PathLike) else each for each in given]


def _path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)


def _path_or_value(given: Any) -> Any:
    return Path(given) if isinstance(given, str | os.PathLike) else given


def _period(since: Moment, until: Moment) -> tuple[float | None, float | None]:
    try:
        return period_edge(since), period_edge(until, is_end=True)
    except ValueError:
        raise WakelineError("since and until are dates or times, such as 2024-03-07 or 2024-03-07T11:35") from None


def decode(source: Source | Sequence[Source], **reading: Unpack[Reading]) -> pd.DataFrame:
    """One row for each message, in input order. It can be filtered, and given to `train` or `score`."""
    return message_frame(joined(list(read_in_order(_sources(source), ReadOptions(**reading), Tally())), MESSAGE))


def train(
    source: Source | Sequence[Source],
    *,
    out: AnyPath | None = None,
    verdicts: AnyPath | None = None,
    weather: AnyPath | None = None,
    seed: int = 0,
    **reading: Unpack[Reading],
) -> Model:
    """Learns normal traffic, and saves the model in the folder `out`, if that is given. It needs the `train` extra."""
    return jobs.train_on(_sources(source), ReadOptions(**reading), _path(out), _path(weather), seed, _path(verdicts))


def score(
    source: Source | Sequence[Source],
    model: Model | AnyPath | None = None,
    *,
    out: AnyPath | None = None,
    steps: bool = False,
    forecasts: bool = False,
    detections: Source | None = None,
    footprint: GeoJson | None = None,
    budget: float = DEFAULT_BUDGET,
    mute: Iterable[str] = (),
    exempt: Iterable[int] = (),
    zones: AnyPath | None = None,
    watch_list: AnyPath | None = None,
    routines: AnyPath | None = None,
    weather: AnyPath | None = None,
    seed: int = 0,
    **reading: Unpack[Reading],
) -> Result:
    """Scores recorded traffic with a model, a model's folder or "starter", and with `out` writes the command's files.

    Without a model, one is learned from the same traffic; if that cannot be done, the starter is used.
    """
    options, muted = ReadOptions(**reading), [mute] if isinstance(mute, str) else mute
    policy = policy_of(budget, muted, exempt, options.encoding, _path(zones), _path(watch_list), _path(routines))
    given, gatherer = model if isinstance(model, Model) else _path(model), Gatherer(steps, forecasts)
    detected = jobs.detections_of(_path_or_value(detections), _path_or_value(footprint), options)
    used, tally = jobs.score_on(
        _sources(source),
        options,
        _path(out),
        given,
        steps,
        policy,
        _path(weather),
        seed,
        gatherer.add,
        forecasts=forecasts,
        detections=detected,
    )
    return gatherer.result(used, tally, detected.rows if detected else None)


def presence(
    source: Source | Sequence[Source],
    *,
    lat: float | None = None,
    lon: float | None = None,
    radius_m: float = 1000.0,
    area: GeoJson | None = None,
    since: Moment = None,
    until: Moment = None,
    **reading: Unpack[Reading],
) -> pd.DataFrame:
    """The vessels that were heard at a spot or in a polygon, and those that could have been there while silent.

    The source may be a state folder.
    """
    from wakeline.consumers.questions import presence as question  # SciPy is slow to import

    given, period = _path_or_value(area), _period(since, until)
    place = area_asked(lat, lon, radius_m, given.read_bytes() if isinstance(given, Path) else given)
    with Inquiry(_sources(source), ReadOptions(**reading), *period).records() as records:
        return frame_of(question.presence(records.tracks, place, *period), question.COLUMNS)


def case_file(
    source: Source | Sequence[Source],
    vessel: int | str,
    model: Model | AnyPath | None = None,
    *,
    since: Moment = None,
    until: Moment = None,
    zones: AnyPath | None = None,
    watch_list: AnyPath | None = None,
    **reading: Unpack[Reading],
) -> str:
    """A printable page of HTML on a vessel, given by MMSI, name, IMO number or call sign.

    The source may be a state folder, which also has the officers' verdicts.
    """
    options = ReadOptions(**reading)
    policy = policy_of(DEFAULT_BUDGET, (), (), options.encoding, _path(zones), _path(watch_list))
    return Inquiry(_sources(source), options, *_period(since, until), _path_or_value(model), policy).case_file(vessel)
