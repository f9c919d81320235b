"""Teaches the classifier to tell real minutes from disturbed ones."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import fields
from wakeline.models.detector.classifier import FIRST, SECOND, Classifier
from wakeline.models.detector.examples import Examples
from wakeline.models.detector.features import FEATURES

_REAL, _DISTURBED = 768, 256  # in a batch
_SPARSE_SHARE = 0.1  # of the real ones
_MOST_ROWS = 500_000
_WEIGHT_DECAY = 0.05
_LAYERS = ("first", "second", "last")
_SEEDING = threading.Lock()  # torch has one generator for all threads


class Course(NamedTuple):
    rounds: int
    rate: float
    noise: float  # added to the inputs, in spreads: there are few real vessels, and it must not learn them by heart
    start: Classifier | None = None  # whose weights to go on from


def _drawn(tables: Sequence[Table], weights: Sequence[Table], count: int, random: np.random.Generator) -> list[Table]:
    total = sum(part.sum() for part in weights)
    return [
        table.take(random.choice(len(table), round(count * part.sum() / total), p=part / part.sum()), axis=0)
        for table, part in zip(tables, weights, strict=True)
        if len(table)
    ]


def _samples(examples: Sequence[Examples], count: int, random: np.random.Generator) -> tuple[Table, Table]:
    def evenly(tables: list[Table], count: int) -> list[Table]:
        return _drawn(tables, [np.ones(len(table)) for table in tables], count, random)

    real = _drawn([part.real for part in examples], [part.weights for part in examples], count, random)
    sparse = evenly([part.sparse for part in examples], round(count * _SPARSE_SHARE))
    return np.concatenate(real + sparse), np.concatenate([part.disturbed for part in examples])


def as_network(start: Classifier | None) -> torch.nn.Sequential:
    layers = [torch.nn.Linear(*sizes) for sizes in ((FEATURES, FIRST), (FIRST, SECOND), (SECOND, 1))]
    if start is not None:
        for name, layer in zip(_LAYERS, layers, strict=True):
            layer.weight.data = torch.tensor(np.atleast_2d(fields(start)[f"{name}_weights"].T).copy())
            layer.bias.data = torch.tensor(np.atleast_1d(fields(start)[f"{name}_bias"]).copy())
    return torch.nn.Sequential(
        layers[0], torch.nn.ReLU(inplace=True), layers[1], torch.nn.ReLU(inplace=True), layers[2]
    )


def fit_classifier(examples: Sequence[Examples], course: Course, seed: int) -> Classifier:
    random, row = np.random.default_rng(seed), Classifier.blank()
    real, disturbed = _samples(examples, min(_MOST_ROWS, course.rounds * _REAL), random)
    if course.start is not None and not len(disturbed):
        return course.start
    with _SEEDING:
        torch.manual_seed(seed)
        model, network = fields(row), as_network(course.start)
        # Drawing it anew for each round would take half the time.
        noise = course.noise * torch.randn(16 * (_REAL + _DISTURBED), FEATURES)
    if course.start is None:
        some = real[::10].astype(float)
        model["centre"], model["scale"] = some.mean(axis=0), 1 / (np.maximum(some.std(axis=0), 0.05) + 0.1)
    else:
        model["centre"], model["scale"] = fields(course.start)["centre"], fields(course.start)["scale"]
    centre, scale = torch.tensor(model["centre"]), torch.tensor(model["scale"])
    signs = torch.cat([torch.ones(_REAL), -torch.ones(_DISTURBED)])[:, None]  # of an error in the log odds
    optimiser = torch.optim.AdamW(network.parameters(), course.rate, weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, course.rate, course.rounds, pct_start=0.1, cycle_momentum=False
    )
    batch, inputs = np.empty((len(signs), FEATURES), real.dtype), torch.empty(len(signs), FEATURES)
    for _ in range(course.rounds):
        for table, part in ((real, batch[:_REAL]), (disturbed, batch[_REAL:])):
            table.take(random.integers(len(table), size=len(part)), axis=0, out=part, mode="clip")
        first = random.integers(len(noise) - len(signs))
        inputs.copy_(torch.from_numpy(batch)).sub_(centre).mul_(scale).add_(noise[first : first + len(signs)])
        optimiser.zero_grad()
        log_odds = network(inputs)
        log_odds.backward(
            signs * (signs * log_odds.detach()).sigmoid() / len(signs)
        )  # the mean cross-entropy's gradient
        optimiser.step()
        schedule.step()
    network.requires_grad_(False)
    for name, layer in zip(_LAYERS, network[::2], strict=True):
        model[f"{name}_weights"], model[f"{name}_bias"] = layer.weight.numpy().T.squeeze(), layer.bias.numpy().squeeze()
    return row
