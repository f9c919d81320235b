"""Learns a whole model. Every threshold is set on vessels that the part being calibrated was not fitted to."""

import logging
from datetime import UTC, datetime
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from wakeline.models.arrays import Table, blank_row
from wakeline.models.chart.fitting import fit_chart
from wakeline.models.detector import calibration
from wakeline.models.detector.fitting import cue_bits, fit_surprise, read_minutes
from wakeline.models.detector.surprise import MOTION_STEPS
from wakeline.models.lessons import Lessons
from wakeline.models.model import Model
from wakeline.models.network.fitting import fit_network, with_tables
from wakeline.models.network.variables import STEP_INDEX, STEP_VARIABLES, SUMMARY_VARIABLES
from wakeline.models.places.fitting import Inland, fit_places
from wakeline.models.summary.classes import with_class
from wakeline.models.summary.fitting import fit_classes, fit_types
from wakeline.models.tadfm import scoring as tadfm
from wakeline.models.tadfm.fitting import fit_tadfm

logger = logging.getLogger(__name__)

FOLDS = 3
_NETWORK_ROWS = 100_000
_SLICE_ROWS = 200_000
_SHORT_VISIT_MINUTES = 120


def _folds(mmsis: Table) -> Table:
    return np.unique(mmsis, return_inverse=True)[1] % FOLDS


def _fair_weights(mmsis: Table) -> Table:
    """A vessel that is always there counts for more than a visitor, but far less than its minutes."""
    _, vessel_of, minutes = np.unique(mmsis, return_inverse=True, return_counts=True)
    return 1 / np.sqrt(np.maximum(minutes, _SHORT_VISIT_MINUTES))[vessel_of]


def _fit_steps(model: Model, minutes: Table, folds: Table, random: np.random.Generator) -> Table:
    """Gives each active minute's held-out bits for its motion."""
    rows = np.argsort(random.exponential(size=len(minutes)) / _fair_weights(minutes["mmsi"]))[:_NETWORK_ROWS]
    values, days = minutes["step"][rows], np.ptp(minutes["time"]) / 86400
    for name, needed_days in (("hour", 1), ("day", 7)):  # or the hours and days never seen would all be strange
        if days < needed_days - 0.05:
            values[:, STEP_INDEX[name]] = np.nan
    model.steps = fit_network(STEP_VARIABLES, values, random)
    bits = np.zeros(len(minutes))
    for fold in range(FOLDS):
        others = with_tables(model.steps, model.steps.arcs(), values[folds[rows] != fold])
        held = np.flatnonzero((folds == fold) & minutes["active"])
        for part in np.array_split(held, 1 + len(held) // _SLICE_ROWS):
            bits[part] = others.bits_by_variable(minutes["step"][part])[:, MOTION_STEPS].sum(axis=1)
    return bits[minutes["active"]]


def _fit_motion(model: Model, minutes: Table, step_bits: Table, hours: int, seed: int, inland: Inland) -> None:
    model.places, others, outside = fit_places(minutes, inland)
    active = minutes[minutes["active"]]
    values, context = read_minutes(active, others)
    weights, folds, bits = _fair_weights(active["mmsi"]), _folds(active["mmsi"]), np.empty_like(values)
    for fold in range(FOLDS):
        held = folds == fold
        bits[held] = cue_bits(fit_surprise(values, context, weights * ~held, seed), values[held], context[held])
    model.surprise = fit_surprise(values, context, weights, seed)
    model.surprise["usual_step_bits"] = usual = np.quantile(step_bits, 0.98)
    calibrated = calibration.calibrate_motion(active, bits, step_bits - usual, outside, hours)
    model.surprise["unit"], model.limits["motion"] = calibrated


def _fit_summary(model: Model, tracks: Table, hours: int, seed: int) -> None:
    random = np.random.default_rng(seed)
    tracks = random.permutation(tracks)
    model.classes = fit_classes(tracks["summary"], seed)
    values, folds = with_class(model.classes, tracks["summary"]), _folds(tracks["mmsi"])
    model.summary = fit_network(SUMMARY_VARIABLES, values[:_NETWORK_ROWS], random)
    arcs = model.summary.arcs()
    bits = [
        with_tables(model.summary, arcs, values[folds != fold]).bits(values[folds == fold]) for fold in range(FOLDS)
    ]
    model.limits["track"] = calibration.calibrate_counts(np.concatenate(bits), hours, calibration.TRACK_SHARE)


def _fit_segments(model: Model, segments: Table, hours: int, seed: int) -> None:
    held = _folds(segments["mmsi"]) == 0
    model.tadfm = fit_tadfm(segments["features"][~held], seed)
    work, distances = blank_row(tadfm.WORK), []
    for features in segments["features"][held]:
        work["features"] = features
        distances.append(tadfm.judge(model.tadfm, work)[2])
    limits = calibration.calibrate_counts(np.array(distances), hours * held.mean(), calibration.SEGMENT_SHARE)
    model.limits["segment"] = np.maximum(limits, 1)


def _facts(lessons: Lessons, hours: int, seed: int) -> dict[str, Any]:
    minutes = lessons.minutes
    start, end = (datetime.fromtimestamp(time, UTC) for time in (minutes["time"].min(), minutes["time"].max()))
    south, north = np.quantile(minutes["lat"], [0.001, 0.999]).round(3).tolist()
    west, east = np.quantile(minutes["lon"], [0.001, 0.999]).round(3).tolist()
    return {
        "start": f"{start:%Y-%m-%dT%H:%M:%SZ}",
        "end": f"{end:%Y-%m-%dT%H:%M:%SZ}",
        "area": {"south": south, "west": west, "north": north, "east": east},
        "vessels": len(np.unique(minutes["mmsi"])),
        "vessel_hours": hours,
        "tracks": len(lessons.tracks),
        "segments": len(lessons.segments),
        "seed": seed,
    }


def fit_model(lessons: Lessons, seed: int, inland: Inland) -> Model:
    minutes = lessons.minutes
    hours, folds = len(np.unique(calibration.hour_keys(minutes))), _folds(minutes["mmsi"])
    model = Model(facts=_facts(lessons, hours, seed))
    # Sums on several threads come out differently from run to run, and these problems are too small to gain from them.
    torch.set_num_threads(1)
    with threadpool_limits(1):
        logger.info("[1/4] Learning the step network from %s vessel-hours", f"{hours:,}")
        step_bits = _fit_steps(model, minutes, folds, np.random.default_rng(seed))
        logger.info("[2/4] Learning the summary network from %s tracks", f"{len(lessons.tracks):,}")
        _fit_summary(model, lessons.tracks, hours, seed)
        logger.info("[3/4] Learning TAD-FM from %s segments", f"{len(lessons.segments):,}")
        _fit_segments(model, lessons.segments, hours, seed)
        logger.info("[4/4] Learning places and habits, and setting the thresholds")
        _fit_motion(model, minutes, step_bits, hours, seed, inland)
        model.chart = fit_chart(minutes, inland)
        model.types = fit_types(minutes, folds)
    return model
