"""`decode`, `train` and `score`, as Python calls them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol, TypedDict, Unpack

import pandas as pd

from wakeline.api import jobs
from wakeline.api.policy import policy_of
from wakeline.api.results import Gatherer, Result, message_frame
from wakeline.base.toolkit.arrays import joined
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
    )
    return gatherer.result(used, tally)
