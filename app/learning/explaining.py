"""Why a vessel scored as it did, and what the networks believe."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.text import iso_time
from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.base.vessel_classes import GROUP_OF, NOUNS
from wakeline.cli.tables import table
from wakeline.learning.training import outputs_of
from wakeline.models.dbn.variables import STEP_INDEX
from wakeline.models.detector.attribution import odds_by_topic
from wakeline.models.detector.examples import Observer
from wakeline.models.minute import Minute
from wakeline.models.model import Model, starter_model
from wakeline.models.network.inference import posterior
from wakeline.models.network.tables import Network
from wakeline.models.places.traffic import place_row
from wakeline.models.ship_types import better_type
from wakeline.models.tadfm.manners import Manner
from wakeline.stream.alerts.phrases import vessel_label
from wakeline.stream.behaviours.registry import REASONS
from wakeline.stream.engine import Engine
from wakeline.stream.log.partitions import concerns_all
from wakeline.stream.log.records import RowKind
from wakeline.stream.output import SEGMENT, TRACK
from wakeline.stream.policy import Policy

_MOST_SEGMENTS = 3


def _variables(title: str, items: list[dict[str, Any]]) -> str:
    return f"{title}\n{table([['variable', 'seen', 'likeliest', 'bits'], *(list(item.values()) for item in items)])}"


def _explain_minute(model: Model, minutes: Table, row: int) -> Iterator[str]:
    minute = minutes[row]
    if model.has_area and place_row(model.traffic, minute) == len(model.traffic.keys):
        model = starter_model()
    observer = Observer(model.traffic, model.steps, model.calibration["usual_conduct_bits"])
    seen = observer.observe(minutes, np.ones(len(minutes), bool))
    when = f"{iso_time(minute['time'])}, at {minute['lat']:.4f}, {minute['lon']:.4f}"
    if minute["active"]:
        odds, topics = odds_by_topic(model.classifier, seen.inputs[row])
        rows = [[topic, f"{bits:+.1f}"] for topic, bits in topics]
        yield (
            f"The detector at {when}: {odds:+.1f} bits of odds that this is no normal motion\n"
            f"{table([['owed to', 'bits'], *rows])}"
        )
    yield _variables(f"The step network at {when}", model.steps.explain(seen.values[row]))
    yield _explain_type(model, minutes[-1], seen.values)


def _explain_segments(segments: Table) -> Iterator[str]:
    scored = segments[~np.isnan(segments["remoteness"])]
    rows = []
    for segment in scored[np.argsort(-scored["remoteness"])[:_MOST_SEGMENTS]]:
        manner = Manner.of(segment["features"])
        measures = f"{manner.knots:.1f}", f"{manner.turning:.1f}", f"{segment['remoteness']:.2f}"
        rows.append([iso_time(segment["start"]), iso_time(segment["end"]), manner.name, *measures])
    if rows:
        yield f"Its strangest segments\n{table([['from', 'to', 'manner', 'kn', '°/min', 'remoteness'], *rows])}"


def _explain_type(model: Model, last: Table, values: Table) -> str:
    claimed = GROUP_OF[last["ship_type"]]
    group, gain = better_type(model.types, claimed, last["traits"])
    lines = [
        f"By size, speed and turning, a {NOUNS[group]} fits {gain:.1f} bits better."
        if gain
        else "By size, speed and turning, no other type fits better."
    ]
    steps, rows = values.copy(), []
    for state, label in enumerate(model.steps.labels(STEP_INDEX["type"])[:-1]):
        steps[:, STEP_INDEX["type"]] = state
        rows.append((-np.log2(np.mean(2.0 ** -model.steps.bits(steps))), label))
    if rows:
        lines.append(
            "The step network's bits as each type: " + ", ".join(f"{label} {bits:.1f}" for bits, label in sorted(rows))
        )
    return "Its type\n  " + "\n  ".join(lines)


def _concerning(mmsi: int, reports: Table) -> Table:
    return take(reports, (reports["mmsi"] == mmsi) | concerns_all(reports) | (reports["kind"] == RowKind.INTERFERENCE))


def explain_vessel(log: Iterable[Table], model: Model, policy: Policy, mmsi: int, at: float | None) -> str:
    outputs = list(
        outputs_of(Engine(model, policy, keep_minutes=True), (_concerning(mmsi, reports) for reports in log))
    )
    tracks, minutes, segments = (
        joined([getattr(output, name) for output in outputs], dtype)
        for name, dtype in (("tracks", TRACK), ("minutes", Minute.dtype), ("segments", SEGMENT))
    )
    tracks, minutes, segments = (rows[rows["mmsi"] == mmsi] for rows in (tracks, minutes, segments))
    if at is not None:
        tracks = tracks[(tracks["start"] <= at) & (at <= tracks["end"])]
    if not len(tracks):
        raise WakelineError(f"MMSI {mmsi} has no track in this traffic{'' if at is None else f' at {iso_time(at)}'}")
    track = tracks[np.argmax(tracks["score"])]
    minutes, segments = (rows[rows["track"] == track["track"]] for rows in (minutes, segments))
    peak = f", highest at {iso_time(track['peak_time'])}: {REASONS[track['reason']]}" if track["score"] else ""
    scored, odd = np.count_nonzero(~np.isnan(segments["features"][:, 0])), segments[segments["anomalous"]]
    parts = [
        f"{vessel_label(mmsi, track['ship_type'], track['name'])}, "
        f"from {iso_time(track['start'])} to {iso_time(track['end'])}\n"
        f"  Score {track['score']:.2f}{peak}\n"
        f"  Step network {track['dbn_bits']:.1f} bits, and {track['dbn_peak_bits']:.1f} in its worst half hour\n"
        f"  Summary network {track['summary_bits']:.1f} bits\n"
        f"  TAD-FM: {len(odd)} of {scored} segments are anomalous, {track['tadfm_ratio']:.0%} of its length; "
        f"its strangest stretch has a remoteness of {track['tadfm_peak']:.2f}",
    ]
    alerts = [
        alert
        for output in outputs
        for alert in output.alerts
        if (alert["data"]["mmsi"], alert["data"]["track"]) == (mmsi, track["track"])
    ]
    if rows := [
        [alert["time"], alert["data"]["severity"], alert["data"]["summary"]]
        for alert in alerts
        if alert["data"]["evidence"]
    ]:
        parts.append(f"Its alerts\n{table(rows)}")
    if len(minutes):
        moment = at or (track["peak_time"] if track["score"] else track["end"])
        parts += _explain_minute(model, minutes, int(np.argmin(np.abs(minutes["time"] - moment))))
    summary = (starter_model() if track["outside_share"] > 0.5 else model).summary.explain(track["summary"])
    return "\n\n".join([*parts, *_explain_segments(segments), _variables("The summary network", summary)])


def _variable(network: Network, name: str) -> int:
    known = {
        variable.name: index for index, variable in enumerate(network.variables) if network.layout["states"][index] > 1
    }
    if (key := re.sub(r"[ -]", "_", name.strip().lower())) not in known:
        raise WakelineError(f"this network knows nothing of {name!r}; it has {', '.join(known)}")
    return known[key]


def _state(network: Network, index: int, value: str) -> int:
    labels, value = network.labels(index), value.strip().lower()
    if value in labels:
        return labels.index(value)
    if network.variables[index].labels or not re.fullmatch(r"-?\d+(\.\d+)?", value):
        raise WakelineError(f"{network.variables[index].name} cannot be {value!r}; its states are {', '.join(labels)}")
    return int(network.states(np.full((1, len(network.variables)), float(value)))[0, index])


def answer(network: Network, asked: str, given: Sequence[str]) -> str:
    target, pairs = _variable(network, asked), [pair.partition("=") for pair in given]
    evidence = {(index := _variable(network, name)): _state(network, index, value) for name, _, value in pairs}
    if target in evidence:
        raise WakelineError(f"{asked} is both asked and given")
    chances = zip(
        network.labels(target), posterior(network, target, evidence), posterior(network, target, {}), strict=True
    )
    condition = ", ".join(
        f"{network.variables[index].name} {network.labels(index)[state]}" for index, state in evidence.items()
    )
    return table(
        [
            [asked, f"given {condition or 'nothing'}", "overall"],
            *([label, f"{now:.1%}", f"{overall:.1%}"] for label, now, overall in chances),
        ]
    )
