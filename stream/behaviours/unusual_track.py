"""A finished track that the summary network finds improbable, or that is mostly anomalous segments."""

from collections.abc import Iterator

from wakeline.base.toolkit.arrays import Table
from wakeline.models.model import Model
from wakeline.models.scorer import at_budget
from wakeline.models.summary.variables import SUMMARY_INDEX
from wakeline.models.tadfm.scoring import LENGTH_RATIO_LIMIT
from wakeline.stream.alerts.kinds import Kind
from wakeline.stream.alerts.phrases import Wording, measured
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.output import Summary

KIND = Kind(code=2, gravity=4, learned=True)
# These were chosen on California's traffic.
_LEAST_TRACK_M = 5000  # the length ratio of a short track is one segment's verdict
_MOTION_SECONDS_AT = 0.5
_NOTABLE_BITS = 5.0
# What an officer can check on a plot: its words, its unit, and the factor from the network's unit.
_PHRASES = {
    "duration": ("total duration", "s", 3600),
    "mean_speed": ("average speed", "kn", 1),
    "top_speed": ("top speed", "kn", 1),
    "stops": ("number of stops", "", 1),
    "turning": ("average rate of turn", "°/min", 1),
}


def _improbable(track: Summary, model: Model) -> Wording | None:
    for item in model.summary.explain(track.summary):
        if item["name"] in _PHRASES and item["bits"] >= _NOTABLE_BITS and "unknown" not in item.values():
            name, unit, factor = _PHRASES[item["name"]]
            seen = measured(name, track.summary[SUMMARY_INDEX[item["name"]]] * factor, unit, track.end, "rare here")
            return Wording(f"made an improbable track: its {name} was {seen['seen']}, which is rare here", [seen])
    return None


def _mostly_anomalous(track: Summary) -> Wording:
    limit = f"under {LENGTH_RATIO_LIMIT:.0%}"
    share = measured("share of its length in anomalous segments", 100 * track.tadfm_ratio, "%", track.end, limit)
    return Wording(f"sailed {share['seen']} of its track in an unusual manner", [share])


def _on_end(tracks: Table, setting: Setting) -> Iterator[tuple[Summary, Wording]]:
    model = setting.model
    if not model.has_area:
        return
    improbable = tracks["summary_bits"] > at_budget(model.calibration["track"], setting.policy.budget)
    odd_shape = (tracks["tadfm_ratio"] > LENGTH_RATIO_LIMIT) & (tracks["learned_score"] >= _MOTION_SECONDS_AT)
    judged = (tracks["length_m"] >= _LEAST_TRACK_M) & (tracks["outside_share"] == 0)
    for row in (judged & (improbable | odd_shape)).nonzero()[0]:
        track = Summary.read(tracks[row])
        if wording := _improbable(track, model) if improbable[row] else _mostly_anomalous(track):
            yield track, wording


BEHAVIOUR = Behaviour(
    "unusual-track",
    KIND,
    "A finished track in a trained model's area is improbable, or consists mostly of unusual segments. A note",
    on_end=_on_end,
)
