"""A finished track that the summary network finds improbable, or that is mostly anomalous segments."""

from collections.abc import Iterator

from wakeline.models.arrays import Table
from wakeline.models.model import Model
from wakeline.models.tadfm.scoring import LENGTH_RATIO_LIMIT
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.kinds import Kind
from wakeline.stream.alerts.phrases import MOST_EVIDENCE, Wording, observed
from wakeline.stream.core.behaviour import Behaviour, Setting
from wakeline.stream.output import Summary

KIND = Kind(code=2, story=kinds.MOTION, learned=True)
_LEAST_TRACK_M = 5000  # the length ratio of a short track is one segment's verdict
_MOTION_SECONDS_AT = 0.5


def _words(track: Summary, model: Model, limit: float) -> Wording:
    if track.summary_bits <= limit:
        share = f"{track.tadfm_ratio:.0%}"
        evidence = observed("length in anomalous segments", share, f"under {LENGTH_RATIO_LIMIT:.0%}")
        return Wording(f"sailed {share} of its track in an unusual manner", [evidence])
    items = [item | {"name": str(item["name"]).replace("_", " ")} for item in model.summary.explain(track.summary)]
    worst = next((item for item in items if "unknown" not in (item["seen"], item["normal"])), items[0])
    return Wording(
        f"made an improbable track: {worst['name']} {worst['seen']}, where {worst['normal']} is usual",
        items[:MOST_EVIDENCE],
    )


def _on_end(tracks: Table, setting: Setting) -> Iterator[tuple[Summary, Wording]]:
    if model := setting.model:
        limit = model.limit("track", setting.policy.budget)
        odd_shape = (tracks["tadfm_ratio"] > LENGTH_RATIO_LIMIT) & (tracks["length_m"] >= _LEAST_TRACK_M)
        unusual = (tracks["summary_bits"] > limit) | (odd_shape & (tracks["learned_score"] >= _MOTION_SECONDS_AT))
        for track in map(Summary.read, tracks[unusual & ~(tracks["outside_share"] > 0)]):
            yield track, _words(track, model, limit)


BEHAVIOUR = Behaviour(
    "unusual-track",
    KIND,
    "A finished track is improbable, or mostly anomalous segments. A note",
    on_end=_on_end,
)
