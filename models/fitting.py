"""Learns a whole model. Every threshold is set on vessels that the part being calibrated was not fitted to."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from wakeline.base.toolkit.arrays import Table, take
from wakeline.models.chart.fitting import Inland, fit_chart
from wakeline.models.dbn.fitting import fit_steps
from wakeline.models.detector.calibration import (
    LOCAL_SHARES,
    PRIOR_SHARES,
    STARTER_SHARES,
    Levels,
    calibrate_counts,
    calibrate_motion,
    levels_of,
)
from wakeline.models.detector.examples import Examples, Observer, make_examples
from wakeline.models.detector.fitting import Course, fit_classifier
from wakeline.models.lessons import Fold, Lessons, vessel_hours
from wakeline.models.model import Model, starter_model
from wakeline.models.places.fitting import TrafficCounts
from wakeline.models.places.traffic import no_traffic
from wakeline.models.routes.fitting import fit_routes
from wakeline.models.summary.fitting import fit_summary, fit_types
from wakeline.models.tadfm.fitting import fit_tadfm, remoteness_of

logger = logging.getLogger(__name__)

FOLDS, STAGES = 4, 4
_SHORT_VISIT_MINUTES = 120
_COPIES_AN_HOUR, _MOST_COPIES = 12, 48_000
_ROUNDS_AN_HOUR, _FEWEST_ROUNDS, _MOST_ROUNDS = 1.0, 30, 4000
_RATE, _NOISE = 0.003, 0.15
_AMPLE_DAYS = 4
_FITS_AT_ONCE = 2
_STARTER_COPIES, _STARTER_COURSE = 48_000, Course(rounds=8000, rate=0.01, noise=0.3)


def _fold_of(mmsis: Table) -> Table:
    return (mmsis.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)).astype(int) % FOLDS


def _fair_weights(minutes: Table) -> Table:
    """A vessel that is always there counts for more than a visitor, but far less than its minutes."""
    vessel_of, active = np.unique(minutes["mmsi"], return_inverse=True)[1], minutes["active"]
    return active / np.sqrt(np.maximum(np.bincount(vessel_of, active), _SHORT_VISIT_MINUTES))[vessel_of]


def _folds(minutes: Table, counts: TrafficCounts) -> list[Fold]:
    weights, fold_of = _fair_weights(minutes), _fold_of(minutes["mmsi"])
    shares = (fold_of == fold for fold in range(FOLDS))
    return [
        Fold(take(minutes, rows), weights[rows], counts.traffic(np.unique(minutes["mmsi"][rows])))
        for rows in shares
        if weights[rows].any()
    ]


def _fit_segments(model: Model, lessons: Lessons, seed: int) -> None:
    segments = lessons.segments
    vessel_of = np.unique(segments["mmsi"], return_inverse=True)[1]
    held = (vessel_of if vessel_of.any() else np.arange(len(segments))) % FOLDS == 0
    model.tadfm = fit_tadfm(segments["features"], segments["large"], held, seed)
    remoteness = remoteness_of(model.tadfm, segments)
    model.calibration["segment"] = np.maximum(1, calibrate_counts(remoteness[held], lessons.hours * held.mean()))


def _fit_tracks(model: Model, lessons: Lessons, seed: int) -> None:
    tracks = lessons.tracks
    model.classes, model.summary, bits = fit_summary(tracks["summary"], _fold_of(tracks["mmsi"]), model.has_area, seed)
    model.calibration["track"] = calibrate_counts(bits, lessons.hours)
    model.types = fit_types(lessons.minutes, _fold_of(lessons.minutes["mmsi"]))


def _examples(model: Model, folds: Sequence[Fold], copies: int, random: np.random.Generator) -> list[Examples]:
    total = sum(fold.weights.sum() for fold in folds)
    return [
        make_examples(
            Observer(fold.others, model.steps, model.calibration["usual_conduct_bits"]),
            fold.minutes,
            fold.weights,
            round(copies * fold.weights.sum() / total),
            random,
        )
        for fold in folds
    ]


def _fit_detector(
    model: Model, views: Sequence[Sequence[Examples]], course: Course, prior: Table | None, seed: int
) -> list[Table]:
    """Each view has the same folds. Gives the thresholds for each."""

    def levels_without(fold: int) -> list[Levels]:
        others = [part for view in views for index, part in enumerate(view) if index != fold or len(view) == 1]
        classifier = fit_classifier(others, course, seed)
        return [levels_of(classifier, view[fold]) for view in views]

    with ThreadPoolExecutor(_FITS_AT_ONCE, initializer=torch.set_num_threads, initargs=(1,)) as workers:
        whole = workers.submit(fit_classifier, [part for view in views for part in view], course, seed)
        held_out, model.classifier = list(workers.map(levels_without, range(len(views[0])))), whole.result()
    shares = (STARTER_SHARES, PRIOR_SHARES) if prior is None else (LOCAL_SHARES,)
    return [calibrate_motion(levels, each, prior) for *levels, each in zip(*held_out, shares, strict=True)]


def _rounds(lessons: Lessons) -> int:
    """Thin traffic stays close to the starter. So does a short period, however busy: a night does not show the day."""
    days = np.ptp(lessons.minutes["time"]) / 86400
    return int(np.clip(_ROUNDS_AN_HOUR * lessons.hours * min(1, days / _AMPLE_DAYS), _FEWEST_ROUNDS, _MOST_ROUNDS))


def _facts(lessons: Lessons, with_area: bool, seed: int) -> dict[str, Any]:
    minutes = lessons.minutes
    start, end = (datetime.fromtimestamp(time, UTC) for time in (minutes["time"].min(), minutes["time"].max()))
    south, north = np.quantile(minutes["lat"], [0.001, 0.999]).round(3).tolist()
    west, east = np.quantile(minutes["lon"], [0.001, 0.999]).round(3).tolist()
    return {
        "start": f"{start:%Y-%m-%dT%H:%M:%SZ}",
        "end": f"{end:%Y-%m-%dT%H:%M:%SZ}",
        "area": {"south": south, "west": west, "north": north, "east": east} if with_area else None,
        "vessels": len(np.unique(minutes["mmsi"])),
        "vessel_hours": vessel_hours(minutes),
        "hours_under_way": round(lessons.hours),
        "tracks": len(lessons.tracks),
        "segments": len(lessons.segments),
        "seed": seed,
    }


def fit_model(
    lessons: Lessons, seed: int, inland: Inland | None, stage_done: Callable[[], object] = lambda: None
) -> Model:
    """Without `inland` it is a starter: one that keeps no places, and that other models go on from."""
    model, random = Model(facts=_facts(lessons, inland is not None, seed)), np.random.default_rng(seed)
    calibration, hours = model.calibration, lessons.hours
    # Sums on several threads come out differently from run to run, and these problems are too small to gain from them.
    torch.set_num_threads(1)
    with threadpool_limits(1):
        logger.info("[1/4] Learning TAD-FM from %s segments", f"{len(lessons.segments):,}")
        _fit_segments(model, lessons, seed)
        stage_done()
        logger.info("[2/4] Learning the summary network from %s tracks", f"{len(lessons.tracks):,}")
        _fit_tracks(model, lessons, seed)
        stage_done()
        logger.info("[3/4] Learning places and the step network from %s hours under way", f"{hours:,.0f}")
        counts = TrafficCounts(lessons.minutes)
        placed = _folds(lessons.minutes, counts)
        anywhere = [fold._replace(others=no_traffic()) for fold in placed]
        model.steps, calibration["usual_conduct_bits"] = fit_steps(placed if inland else anywhere, random)
        stage_done()
        logger.info("[4/4] Teaching the detector, and setting its thresholds")
        if inland:
            model.traffic, model.chart = counts.traffic(np.empty(0)), fit_chart(lessons.minutes, inland)
            model.routes = fit_routes(lessons.minutes, random)
            starter, copies = starter_model(), min(_MOST_COPIES, round(_COPIES_AN_HOUR * hours))
            course = Course(_rounds(lessons), _RATE, _NOISE, starter.classifier)
            views, prior = [_examples(model, placed, copies, random)], starter.calibration["motion_with_places"]
            (calibration["motion"],) = _fit_detector(model, views, course, prior, seed)
        else:
            views = [_examples(model, folds, _STARTER_COPIES, random) for folds in (anywhere, placed)]
            thresholds = _fit_detector(model, views, _STARTER_COURSE, None, seed)
            calibration["motion"], calibration["motion_with_places"] = thresholds
    return model
