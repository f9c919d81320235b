"""The Bayesian-network paper's three experiments, on the user's own traffic."""

from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from wakeline.archive import file_log
from wakeline.base.errors import WakelineError
from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.text import iso_seconds
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.base.vessel_classes import GROUP_OF, Group
from wakeline.learning.evaluation import anomalies
from wakeline.learning.evaluation.anomalies import Spoiled
from wakeline.learning.evaluation.roc import area_under, roc_curve
from wakeline.models.lessons import vessel_hours
from wakeline.models.model import Model
from wakeline.producers.messages import MESSAGE
from wakeline.producers.progress import with_progress
from wakeline.producers.sequencing.sorting import SortedMessages
from wakeline.producers.weather import Weather
from wakeline.stream.behaviours import unusual_motion, unusual_segment, unusual_track
from wakeline.stream.behaviours.registry import KINDS
from wakeline.stream.engine import Engine
from wakeline.stream.log.partitions import concerns_all
from wakeline.stream.log.records import MAX_GAP_S, RowKind
from wakeline.stream.output import TRACK
from wakeline.stream.policy import Policy

GRACE_S = 900
_LEAST_VOYAGES, _MOST_PER_KIND = 4, 70
_AT_ONCE = 2  # experiments, each with its own copy of the traffic
SCORES: dict[str, Callable[[Table], Table]] = {
    "step network": lambda tracks: tracks["dbn_bits"],
    "summary network": lambda tracks: tracks["summary_bits"],
    "both networks": lambda tracks: tracks["dbn_bits"] + tracks["summary_bits"],
    "TAD-FM": lambda tracks: tracks["tadfm_ratio"],
    "step peak": lambda tracks: tracks["dbn_peak_bits"],
    "TAD-FM peak": lambda tracks: tracks["tadfm_peak"],
    "Wakeline": lambda tracks: tracks["score"],
}
_LEARNED = {"motion": unusual_motion, "segment": unusual_segment, "track": unusual_track}
_OF_MODELS = {title: (module.BEHAVIOUR.name,) for title, module in _LEARNED.items()}
# A model's notes count as its alerts; in the total, as for an operator, only warnings do.
ALERTS = {
    **_OF_MODELS,
    "behaviours": tuple(kind for kind in KINDS if (kind,) not in _OF_MODELS.values()),
    "all warnings": KINDS,
}


def _hours_under_way(vessels: Iterable[Table]) -> float:
    legs = map(anomalies.legs_of, vessels)
    return sum(float(seconds[(seconds <= MAX_GAP_S) & (knots > UNDER_WAY_KN)].sum()) for seconds, knots in legs) / 3600


def _of_vessels(mmsis: Collection[int], reports: Table) -> Table:
    """All that the engine needs to score them, as in a partition of their own."""
    return take(reports, np.isin(reports["mmsi"], list(mmsis)) | concerns_all(reports))


class _Result(NamedTuple):
    tracks: Table
    raised: dict[str, list[tuple[int, float]]]

    def scores(self, mmsi: int, start: float, end: float) -> list[float]:
        tracks = self.tracks[
            (self.tracks["mmsi"] == mmsi) & (self.tracks["end"] >= start) & (self.tracks["start"] <= end)
        ]
        return [float(np.nan_to_num(score(tracks)).max(initial=0)) for score in SCORES.values()]

    def delays(self, mmsi: int, start: float, end: float) -> list[float]:
        return [
            min(
                (time - start for who, time in raised if who == mmsi and start <= time <= end + GRACE_S), default=np.nan
            )
            for raised in self.raised.values()
        ]


class _Trials(NamedTuple):
    spoiled: list[list[float]]
    untouched: list[list[float]]  # the same vessels at the same times
    delays: list[list[float]]

    def figures(self) -> dict[str, Any]:
        labels, values = [1] * len(self.spoiled) + [0] * len(self.untouched), np.array(self.spoiled + self.untouched)
        curves = {name: roc_curve(np.array(labels), column) for name, column in zip(SCORES, values.T, strict=True)}
        found = {name: column[~np.isnan(column)] for name, column in zip(ALERTS, np.array(self.delays).T, strict=True)}
        return {
            "count": len(self.spoiled),
            "roc_area": {name: round(area_under(curve), 3) for name, curve in curves.items()},
            "roc_curve": {name: np.round(curve, 4).T.tolist() for name, curve in curves.items()},
            "caught": {name: round(len(delays) / len(self.spoiled), 3) for name, delays in found.items()},
            "median_delay_s": {
                name: round(float(np.median(delays))) if len(delays) else None for name, delays in found.items()
            },
        }


class Evaluation:
    def __init__(self, messages: Table, model: Model, policy: Policy, weather: Weather | None, seed: int) -> None:
        self._messages, self._model, self._policy, self._weather = messages, model, policy, weather
        self._random = np.random.default_rng(seed)
        self._vessels = anomalies.vessels_of(messages)
        self._voyages = {
            mmsi: rows for mmsi, vessel in self._vessels.items() if len(rows := anomalies.voyage_rows(vessel))
        }
        if len(self._voyages) < _LEAST_VOYAGES:
            raise WakelineError(
                f"evaluating needs {_LEAST_VOYAGES} vessels that are under way for 75 minutes on end, "
                f"and the test traffic has {len(self._voyages)}"
            )
        self._untouched = self._score([messages])
        self._types = dict(zip(*(self._untouched.tracks[name].tolist() for name in ("mmsi", "ship_type")), strict=True))

    def _score(self, tables: Iterable[Table], only: Collection[int] | None = None) -> _Result:
        engine, log = Engine(self._model, self._policy), file_log(SortedMessages(tables), weather=self._weather)
        outputs = [engine.process(reports if only is None else _of_vessels(only, reports)) for reports in log]
        alerts = [alert for output in outputs for alert in output.alerts if not alert["type"].endswith("cleared")]
        raised = {
            name: [
                (alert["data"]["mmsi"], iso_seconds(alert["time"]))
                for alert in alerts
                if alert["data"]["kind"] in kinds
                and (kinds != KINDS or (alert["data"]["severity"] != "info" and alert["type"].endswith("raised")))
            ]
            for name, kinds in ALERTS.items()
        }
        return _Result(joined([output.tracks for output in outputs], TRACK), raised)

    def _trials(self, result: _Result, spans: dict[int, tuple[float, float]]) -> _Trials:
        ways = result.scores, self._untouched.scores, result.delays
        return _Trials(*([way(mmsi, *span) for mmsi, span in spans.items()] for way in ways))

    def _spoil(self, how: Callable[[int, int], Spoiled | None]) -> dict[int, Spoiled]:
        hosts = self._random.permutation(list(self._voyages))[:_MOST_PER_KIND].tolist()
        return {mmsi: found for mmsi in hosts if (found := how(mmsi, int(self._random.choice(self._voyages[mmsi]))))}

    def _try(self, spoiled: dict[int, Spoiled]) -> _Trials:
        replaced = np.isin(self._messages["mmsi"], list(spoiled)) & (self._messages["kind"] == RowKind.POSITION)
        tables = [take(self._messages, ~replaced), *(found.messages for found in spoiled.values())]
        spans = {mmsi: (found.start, found.end) for mmsi, found in spoiled.items()}
        return self._trials(self._score(tables, only=spoiled), spans)

    def _group(self, mmsi: int) -> int:
        return int(GROUP_OF[self._types.get(mmsi, 0)])

    def _false_types(self) -> dict[str, Any] | None:
        """Every vessel of a known type takes the type of another, chosen at random, and keeps its size."""
        typed = {mmsi: code for mmsi, code in self._types.items() if 0 < self._group(mmsi) < Group.OTHER}
        codes = np.array(list(typed.values()), int)
        if len(set(GROUP_OF[codes])) < 2:
            return None
        false = {mmsi: self._random.choice(codes[GROUP_OF[codes] != self._group(mmsi)]) for mmsi in typed}
        messages = joined([self._messages], MESSAGE)
        rows = np.isin(messages["mmsi"], list(false)) & (messages["ship_type"] > 0)
        messages["ship_type"][rows] = [false[mmsi] for mmsi in messages["mmsi"][rows].tolist()]
        result, before = self._score([messages], only=false), self._untouched.tracks
        after = {(track["mmsi"], track["track"]): track for track in result.tracks}
        pairs = [(track, after[key]) for track in before if (key := (track["mmsi"], track["track"])) in after]
        pairs = [(old, new) for old, new in pairs if old["ship_type"] != new["ship_type"] and old["steps"]]
        effect = {
            name: round(float(np.mean([SCORES[name](new) > SCORES[name](old) for old, new in pairs])), 3)
            for name in ("step network", "summary network")
        }
        spans = {mmsi: tuple(self._vessels[mmsi]["time"][[0, -1]]) for mmsi in self._voyages if mmsi in false}
        return (self._trials(result, spans).figures() if spans else {}) | {
            "tracks": len(pairs),
            "share_made_less_probable": effect,
        }

    def _splice(self, same_type: bool) -> dict[int, Spoiled]:
        def how(mmsi: int, row: int) -> Spoiled | None:
            donors = [
                other
                for other in self._voyages
                if other != mmsi and (self._group(other) == self._group(mmsi)) == same_type
            ]
            if not donors:
                return None
            donor = self._random.choice(donors)
            return anomalies.spliced(
                self._vessels[mmsi], row, self._vessels[donor], self._random.choice(self._voyages[donor])
            )

        return self._spoil(how)

    def _draw(self, name: str) -> dict[int, Spoiled]:
        return self._spoil(lambda mmsi, row: anomalies.DRAWN[name](self._vessels[mmsi], row, self._random))

    def _rates(self, hours: float) -> dict[str, float]:
        return {name: round(100 * len(raised) / hours, 2) for name, raised in self._untouched.raised.items()}

    def run(self) -> dict[str, Any]:
        positions = take(self._messages, self._messages["kind"] == RowKind.POSITION)
        hours, under_way = vessel_hours(positions), _hours_under_way(self._vessels.values())
        drawn = {name: self._draw(name) for name in anomalies.DRAWN}
        spoiled = {"spliced, same type": self._splice(True), "spliced, other type": self._splice(False), **drawn}
        with ThreadPoolExecutor(_AT_ONCE) as workers:
            swapping = workers.submit(self._false_types)  # the last to draw random numbers, so their order is fixed
            tried = with_progress(workers.map(self._try, spoiled.values()), "Evaluating", len(spoiled), "experiments")
            trials, false_types = dict(zip(spoiled, tried, strict=True)), swapping.result()
        trials["all drawn"] = _Trials(*([row for name in drawn for row in trials[name][part]] for part in range(3)))
        experiments = {name: trial.figures() for name, trial in trials.items() if trial.spoiled}
        return {
            **{"version": 1, "model": self._model.id, "vessel_hours": hours, "hours_under_way": round(under_way, 1)},
            "alerts_per_100_vessel_hours": self._rates(hours),
            "alerts_per_100_hours_under_way": self._rates(under_way),
            "experiments": ({"false type": false_types} if false_types else {}) | experiments,
        }
