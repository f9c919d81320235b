"""Why a vessel scored as it did, and what the networks believe."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from wakeline.cli.tables import table
from wakeline.learning.training import outputs_of
from wakeline.models.arrays import Row, Table, blank_row
from wakeline.models.compiled import kernel
from wakeline.models.detector import cues, surprise
from wakeline.models.detector.cues import CUE_COUNT, MINUTE, read_minute
from wakeline.models.model import Model
from wakeline.models.network.tables import Network
from wakeline.models.network.variables import STEP_INDEX
from wakeline.models.places import grid as places
from wakeline.models.ship_types import GROUP_OF, NOUNS, better_type, is_large
from wakeline.stream.alerts.cue_words import cue_words
from wakeline.stream.alerts.phrases import vessel_label
from wakeline.stream.behaviours.registry import REASONS
from wakeline.stream.engine import Engine
from wakeline.stream.errors import WakelineError
from wakeline.stream.log.records import TICK, joined
from wakeline.stream.output import SEGMENT, TRACK
from wakeline.stream.policy import Policy
from wakeline.stream.text import iso_time


@kernel
def _weigh(model: Row, known: places.Places, minute: Row, work: Row, normal: Table) -> int:
    place = places.place_row(known.keys, minute.lat, minute.lon, is_large(minute.ship_type, minute.length))
    read_minute(minute, known.values[place], work.cues, work.context)
    surprise.weigh_cues(model, work)
    for cue in range(CUE_COUNT):
        normal[cue] = surprise.normal_limit(model, work, cue)
    return place


def _variables(title: str, items: list[dict[str, Any]]) -> str:
    return f"{title}\n{table([['variable', 'seen', 'likeliest', 'bits'], *(list(item.values()) for item in items)])}"


def _explain_minute(model: Model, minute: Row) -> Iterator[str]:
    when = f"{iso_time(minute['time'])}, at {minute['lat']:.4f}, {minute['lon']:.4f}"
    if minute["active"]:
        work, normal = blank_row(surprise.WORK), np.empty(CUE_COUNT)
        place = model.places.values[_weigh(model.surprise, model.places, minute, work, normal)]
        words = cue_words(
            is_large(minute["ship_type"], minute["length"]),
            (minute["sog"], minute["cog"], minute["cruise"]),
            work["cues"],
            normal,
            place,
        )
        rows = [
            [list(cues.CUES)[cue], *words[cue][1:], f"{work['bits'][cue]:.1f}"] for cue in np.argsort(-work["bits"])
        ]
        yield f"Its cues at {when}\n{table([['cue', 'seen', 'normal', 'bits'], *rows])}"
    yield _variables(f"The step network at {when}", model.steps.explain(minute["step"]))


def _explain_type(model: Model, minutes: Table) -> str:
    claimed = GROUP_OF[minutes["ship_type"][-1]]
    group, gain = better_type(model.types, claimed, minutes["traits"][-1])
    lines = [
        f"By size, speed and turning, a {NOUNS[group]} fits {gain:.1f} bits better."
        if gain
        else "By size, speed and turning, no other type fits better."
    ]
    steps, rows = minutes["step"].copy(), []
    for state, label in enumerate(model.steps.labels(STEP_INDEX["type"])[:-1]):
        steps[:, STEP_INDEX["type"]] = state
        rows.append((-np.log2(np.mean(2.0 ** -model.steps.bits(steps))), label))
    if rows:
        lines.append(
            "The step network's bits as each type: " + ", ".join(f"{label} {bits:.1f}" for bits, label in sorted(rows))
        )
    return "Its type\n  " + "\n  ".join(lines)


def explain_vessel(log: Iterable[Table], model: Model, policy: Policy, mmsi: int, at: float | None) -> str:
    own = (reports[(reports["mmsi"] == mmsi) | (reports["kind"] >= TICK)] for reports in log)
    outputs = list(outputs_of(Engine(model, policy, keep_minutes=True), own))
    tracks, minutes, segments = (
        joined([getattr(output, name) for output in outputs], dtype)
        for name, dtype in (("tracks", TRACK), ("minutes", MINUTE), ("segments", SEGMENT))
    )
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
        f"  Step network {track['dbn_bits']:.1f} bits; summary network {track['summary_bits']:.1f} bits\n"
        f"  TAD-FM: {len(odd)} of {scored} segments are anomalous, {track['tadfm_ratio']:.0%} of its length"
    ]
    alerts = [alert for output in outputs for alert in output.alerts if alert["data"]["track"] == track["track"]]
    if rows := [
        [alert["time"], alert["data"]["severity"], alert["data"]["summary"]]
        for alert in alerts
        if alert["data"]["evidence"]
    ]:
        parts.append(f"Its alerts\n{table(rows)}")
    if len(minutes):
        moment = at or (track["peak_time"] if track["score"] else track["end"])
        parts += [
            *_explain_minute(model, minutes[np.argmin(np.abs(minutes["time"] - moment))]),
            _explain_type(model, minutes),
        ]
    return "\n\n".join([*parts, _variables("The summary network", model.summary.explain(track["summary"]))])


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
    from wakeline.models.network.fitting import posterior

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
