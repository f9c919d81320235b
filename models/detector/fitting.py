"""Learns how likely each cue is to pass each of its levels, from unlabelled minutes."""

import numpy as np
import torch

from wakeline.models.arrays import Row, Table, blank_row
from wakeline.models.compiled import kernel
from wakeline.models.detector import cues
from wakeline.models.detector.cues import CONTEXT, CUE_COUNT, read_minute
from wakeline.models.detector.surprise import (
    BAND_OF_LEVEL,
    BANDS,
    HIDDEN,
    LEVEL_COUNT,
    LEVELS,
    SURPRISE,
    WORK,
    weigh_cues,
)

_SAMPLE, _BATCH, _ROUNDS = 100_000, 1024, 700
_WEIGHT_DECAY = 0.01
_RARE_LEVEL_WEIGHT = 1.4  # from one level to the next: few minutes reach the high ones, and those are what matter
# A ship that has slowed down turns freely, so its turning must not count a second time.
_EXPLAINED_BY = {
    **dict.fromkeys((cues.TURN, cues.COURSE, cues.WEAVE, cues.WASTE), (cues.SLOW, cues.LANE_SLOW)),
    cues.LANE: (cues.SLOW,),
    cues.JITTER: (cues.SLOW, cues.FAST, cues.TURN),
}


@kernel
def _read(minutes: Table, places: Table, values: Table, context: Table) -> None:
    for row in range(len(minutes)):
        read_minute(minutes[row], places[row], values[row], context[row])


def read_minutes(minutes: Table, places: Table) -> tuple[Table, Table]:
    values, context = np.empty((len(minutes), CUE_COUNT), np.float32), np.empty((len(minutes), CONTEXT), np.float32)
    _read(minutes, places, values, context)
    return values, context


@kernel
def _weigh(model: Row, work: Row, values: Table, context: Table, bits: Table) -> None:
    for row in range(len(values)):
        for cue in range(CUE_COUNT):
            work.cues[cue] = values[row, cue]
        for index in range(CONTEXT):
            work.context[index] = context[row, index]
        weigh_cues(model, work)
        for cue in range(CUE_COUNT):
            bits[row, cue] = work.bits[cue]


def cue_bits(model: Row, values: Table, context: Table) -> Table:
    bits = np.empty_like(values)
    _weigh(model, blank_row(WORK), values, context, bits)
    return bits


def _bands(values: Table) -> Table:
    passed = np.clip((values[:, :, None] - LEVELS[:, :-1]) / np.diff(LEVELS), 0, 1)[:, :, : len(BAND_OF_LEVEL)]
    return (passed @ np.eye(BANDS)[BAND_OF_LEVEL]).reshape(len(values), -1)


class _Hazards(torch.nn.Module):
    def __init__(self, overall: torch.Tensor) -> None:
        super().__init__()
        self.hidden = torch.nn.Linear(CONTEXT, HIDDEN)
        self.output = torch.nn.Linear(HIDDEN, 2 * CUE_COUNT, bias=False)
        self.bands = torch.nn.Parameter(torch.zeros(CUE_COUNT * BANDS, 2 * CUE_COUNT))
        self.level_bias = torch.nn.Parameter(torch.logit(overall))
        allowed = torch.zeros(CUE_COUNT, BANDS, CUE_COUNT, 2)
        for cue, causes in _EXPLAINED_BY.items():
            allowed[list(causes), :, cue] = 1
        self.allowed = allowed.view(self.bands.shape)

    def forward(self, context: torch.Tensor, bands: torch.Tensor) -> torch.Tensor:
        ends = (self.output(torch.tanh(self.hidden(context))) + bands @ (self.bands * self.allowed)).view(
            -1, CUE_COUNT, 2
        )
        height = torch.linspace(0, 1, LEVEL_COUNT)
        return self.level_bias + ends[:, :, :1] * (1 - height) + ends[:, :, 1:] * height


def fit_surprise(values: Table, context: Table, weights: Table, seed: int) -> Row:
    torch.manual_seed(seed)
    chosen = np.random.default_rng(seed).choice(len(weights), _SAMPLE, p=weights / weights.sum())
    values, context = values[chosen], context[chosen]
    model = blank_row(SURPRISE)
    model["centre"], model["scale"] = context.mean(axis=0), context.std(axis=0) + 0.1
    inputs, bands = torch.tensor((context - model["centre"]) / model["scale"]), torch.tensor(_bands(values)).float()
    passed = torch.tensor(values[:, :, None] > LEVELS[:, 1:]).float()
    reached = torch.cat([torch.ones_like(passed[:, :, :1]), passed[:, :, :-1]], dim=2)
    network = _Hazards((passed.sum(dim=0) + 1) / (reached.sum(dim=0) + 4))
    importance = _RARE_LEVEL_WEIGHT ** torch.arange(LEVEL_COUNT)
    optimiser = torch.optim.Adam(network.parameters(), 0.02)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, _ROUNDS)
    for _ in range(_ROUNDS):
        batch = torch.randint(_SAMPLE, (_BATCH,))
        misfit = torch.nn.functional.binary_cross_entropy_with_logits(
            network(inputs[batch], bands[batch]), passed[batch], reached[batch] * importance, reduction="sum"
        )
        size = network.hidden.weight.square().sum() + network.output.weight.square().sum()
        optimiser.zero_grad()
        (misfit / _BATCH + _WEIGHT_DECAY * size).backward()
        optimiser.step()
        schedule.step()
    network.requires_grad_(False)
    model["hidden_weights"], model["hidden_bias"] = network.hidden.weight.numpy().T, network.hidden.bias.numpy()
    model["output_weights"], model["level_bias"] = network.output.weight.numpy().T, network.level_bias.numpy()
    model["band_weights"] = (network.bands * network.allowed).numpy()
    return model
