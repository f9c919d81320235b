"""What the classifier learns from: the features of real minutes and of disturbed copies."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table, take
from wakeline.base.toolkit.compiled import kernel
from wakeline.models.dbn.variables import CONDUCT, STEP_VARIABLES
from wakeline.models.detector.disturbing import Copier, Copies
from wakeline.models.detector.features import FEATURES
from wakeline.models.detector.observing import (
    Memory,
    Observation,
    describe,
    describe_fit,
    follow,
    new_observation,
    weigh_conduct,
)
from wakeline.models.detector.verdict import consequence
from wakeline.models.network.tables import Layout, Network
from wakeline.models.places.traffic import Traffic, place_row

_COPIES_AT_ONCE = 2000
_KEPT_SHARE = 0.35  # of a copy's minutes, which are much alike


class Observed(NamedTuple):
    inputs: Table  # the classifier's
    values: Table  # the DBN's
    consequences: Table


@kernel
def _observe(
    observation: Observation,
    memory: Memory,
    minutes: Table,
    wanted: Table,
    traffic: Traffic,
    layout: Layout,
    table: Table,
    usual_bits: Table,
    found: Observed,
) -> None:
    count = 0
    for row in range(len(minutes)):
        minute = minutes[row]
        if row and (minute.mmsi != minutes[row - 1].mmsi or minute.track != minutes[row - 1].track):
            memory.history.time = 0
        place = traffic.places[place_row(traffic, minute)]
        follow(observation, memory, minute, place, layout)
        if minute.active or memory.history.minutes == 1:
            weigh_conduct(observation, layout, table, usual_bits)
            # A minute that is not active keeps the features of the last that was.
            if wanted[row] or not minutes[min(row + 1, len(minutes) - 1)].active:
                describe(observation, memory, minute, place, traffic)
            else:
                describe_fit(observation, memory, minute, place, traffic)
        if wanted[row]:
            for index in range(FEATURES):
                found.inputs[count, index] = observation.inputs[index]
            for index in range(len(observation.values)):
                found.values[count, index] = observation.values[index]
            found.consequences[count] = consequence(minute, place)
            count += 1


class Observer(NamedTuple):
    """Sees minutes as the engine would with these parts of a model."""

    traffic: Traffic
    steps: Network = Network.blank(STEP_VARIABLES)
    usual_bits: Table = np.zeros(len(CONDUCT), np.float32)

    def observe(self, minutes: Table, wanted: Table) -> Observed:
        count, wanted = np.count_nonzero(wanted), np.ascontiguousarray(wanted)
        found = Observed(
            np.empty((count, FEATURES), np.float32),
            np.empty((count, len(STEP_VARIABLES)), np.float32),
            np.empty(count, np.uint8),
        )
        layout, table, usual_bits = self.steps.layout, self.steps.table, np.array(self.usual_bits, np.float32)
        _observe(new_observation(), Memory.blank(), minutes, wanted, self.traffic, layout, table, usual_bits, found)
        return found


class Examples(NamedTuple):
    """Of one share of the vessels. Features are kept in half precision, to save memory."""

    minutes: Table  # the active ones
    weights: Table
    consequences: Table
    real: Table
    sparse: Table  # real motion, seldom heard or with fields blanked
    disturbed: Table


def make_examples(
    observer: Observer, minutes: Table, weights: Table, copies: int, random: np.random.Generator
) -> Examples:
    def features_of(copies: Copies, wanted: Table) -> tuple[Table, Table]:
        inputs = observer.observe(copies.minutes, wanted).inputs.astype(np.float16)
        return inputs[copies.untouched[wanted]], inputs[copies.disturbed[wanted]]

    active, copier, pending = minutes["active"], Copier(minutes, weights), []
    with ThreadPoolExecutor(1) as worker:  # it observes while the next copies are made
        observing = worker.submit(observer.observe, minutes, active)
        for made in range(0, copies, _COPIES_AT_ONCE):
            found = copier.copies(min(_COPIES_AT_ONCE, copies - made), random)
            wanted = (found.disturbed | found.untouched) & (random.random(len(found.minutes)) < _KEPT_SHARE)
            pending.append(worker.submit(features_of, found, wanted))
    real = observing.result()
    inputs = real.inputs.astype(np.float16)
    sparse, disturbed = map(np.concatenate, zip((inputs[:0],) * 2, *(each.result() for each in pending), strict=True))
    return Examples(take(minutes, active), weights[active], real.consequences, inputs, sparse, disturbed)
