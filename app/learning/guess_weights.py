"""Fits the weights by which detections are matched: `python -m wakeline.learning.guess_weights FOLDER`.

It cuts silences into NOAA's records in that folder, and learns where the vessels were in them.
"""

import json
import logging
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from wakeline.base.toolkit.arrays import Table, joined, take
from wakeline.consumers.questions.guess_weights import FILE, spread
from wakeline.consumers.questions.guesses import AROUND_S, GUESSES, guesses, voyages_of
from wakeline.consumers.questions.whereabouts import is_open, origins
from wakeline.consumers.store.leg_search import legs_near
from wakeline.consumers.store.legs import LEG, OPEN_S, offsets
from wakeline.consumers.store.tracks import WORLD
from wakeline.learning.starter import public_reports
from wakeline.recorded import temporary_records
from wakeline.stream.log.records import REPORT, RowKind

logger = logging.getLogger(__name__)
_SCENES, _HIDDEN, _STEPS, _BATCH, _RATE, _DECAY = 120, 32, 25_000, 1024, 0.01, 0.05
_SILENCES_S = (1, 300, 720, 1080, 1500, 2100, 3600, 7200, 14_400)
_OPEN_SHARE, _LIVE_SHARE = 0.05, 0.15  # of the vessels, that are heard on one side only; of the scenes, with no future
_LEAST_BLUR_M, _MOST_BLUR_M = 20.0, 200.0
_IDLE_M, _IDLE_SHARE = 120.0, 0.1  # most vessels lie still before and after, and so many of them teach enough


def _cut(fixes: Table, moment: float, random: np.random.Generator) -> tuple[Table, Table]:
    """Each vessel's fix nearest to the moment, and what is left when each has fallen silent around hers."""
    late_s = np.abs(fixes["time"] - moment)
    rows = np.flatnonzero(late_s <= 120)
    rows = rows[np.argsort(late_s[rows])]
    mmsis, firsts = np.unique(fixes["mmsi"][rows], return_index=True)
    seen, silent_s = take(fixes, rows[firsts]), random.choice(_SILENCES_S, len(mmsis))
    since = seen["time"] - silent_s * random.random(len(seen))
    until = since + silent_s
    since[random.random(len(seen)) < _OPEN_SHARE / 2], until[random.random(len(seen)) < _OPEN_SHARE / 2] = 0, np.inf
    fixes = take(fixes, (late_s < OPEN_S) & ((fixes["time"] < moment) | (random.random() > _LIVE_SHARE)))
    own = np.minimum(np.searchsorted(mmsis, fixes["mmsi"]), len(mmsis) - 1)
    is_cut = (mmsis[own] == fixes["mmsi"]) & (since[own] <= fixes["time"]) & (fixes["time"] <= until[own])
    return seen, take(fixes, ~is_cut)


def examples(fixes: Table, scenes: int, random: np.random.Generator) -> Iterator[tuple[Table, Table]]:
    """The signs of vessels, and how far each was from each guess, along its course and across it."""
    for moment in random.choice(fixes["time"], scenes):
        seen, left = _cut(fixes, moment, random)
        with temporary_records() as records:
            records.tracks.gather(left)
            records.tracks.store()
            heard, silences = legs_near(records.tracks, WORLD, moment - AROUND_S, moment + AROUND_S)
        legs = joined([heard, silences], LEG)
        legs = take(legs, np.isin(legs["mmsi"], seen["mmsi"]))
        truth = take(seen, np.searchsorted(seen["mmsi"], legs["mmsi"]))
        spans = (legs["before"]["time"] <= truth["time"]) & (truth["time"] <= legs["after"]["time"])
        voyages = voyages_of(take(legs, spans), heard)
        kept = (voyages["busy"] > 0) | (voyages["curve"]["metres"] > _IDLE_M) | is_open(voyages["leg"])
        kept |= random.random(len(kept)) < _IDLE_SHARE
        voyages, truth = take(voyages, kept), take(take(truth, spans), kept)
        places, courses, signs = guesses(voyages, truth["time"])
        yield signs, (offsets(origins(voyages["leg"]), truth)[:, None] - places) / courses


def fit(all_signs: Table, all_offs: Table, steps: int = _STEPS) -> dict[str, Table]:
    """Makes the true places as likely as it can, as they would be detected with more or less noise."""
    torch.manual_seed(0)
    signs, offs = torch.tensor(all_signs), torch.tensor(all_offs, dtype=torch.complex64)
    inputs, outputs = signs.shape[1], 3 * len(GUESSES)
    shapes = {"hidden": (inputs, _HIDDEN), "out": (_HIDDEN, outputs), "direct": (inputs, outputs)}
    shapes |= {"hidden_bias": (1, _HIDDEN), "out_bias": (1, outputs)}
    weights = {name: (0.1 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}
    optimiser = torch.optim.AdamW(weights.values(), _RATE, weight_decay=_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, steps)
    for _ in range(steps):
        rows = torch.randint(len(signs), (_BATCH,))
        blur_m = _LEAST_BLUR_M * (_MOST_BLUR_M / _LEAST_BLUR_M) ** torch.rand(_BATCH)
        noise = blur_m * torch.complex(torch.randn(_BATCH), torch.randn(_BATCH))
        densities = spread(weights, signs[rows], blur_m, torch).log_densities(offs[rows] + noise[:, None], torch)
        optimiser.zero_grad()
        (-densities.logsumexp(1).mean()).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        schedule.step()
    return {name: values.detach().numpy() for name, values in weights.items()}


def build(folder: Path) -> None:
    log = joined(list(public_reports(folder)), REPORT)
    found = examples(take(log, log["kind"] == RowKind.POSITION), _SCENES, np.random.default_rng(0))
    signs, offs = map(np.concatenate, zip(*found, strict=True))
    logger.info("fitting to %s examples", f"{len(signs):,}")
    FILE.write_text(json.dumps({name: each.astype(float).round(4).tolist() for name, each in fit(signs, offs).items()}))


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    build(Path(sys.argv[1]))
