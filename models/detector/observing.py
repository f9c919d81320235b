"""From a minute and its vessel's past to the DBN's variables and the classifier's features.

The engine and training both come through here, so the classifier is taught on exactly what it will be shown.
"""

from typing import Annotated, NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.record_ops import copy_record
from wakeline.base.toolkit.records import Record
from wakeline.models.dbn.scoring import Situation, describe_minute, describe_step
from wakeline.models.dbn.variables import CONDUCT, STEP_INDEX, STEP_VARIABLES
from wakeline.models.detector.features import RECENT, Features, Fit, average_fit, describe_motion, describe_place
from wakeline.models.history import History, remember
from wakeline.models.minute import Minute
from wakeline.models.network.tables import Layout, state_of, variable_bits
from wakeline.models.places.traffic import Place, Traffic, is_routine

_SPEED, _BRAKING, _TURNING = (STEP_INDEX[name] for name in ("speed", "braking", "turning"))
_OFF_LANE, _COURSE_SHARE = STEP_INDEX["off_lane"], STEP_INDEX["course_share"]


class Memory(Record):
    history: History
    recent_fit: Annotated[Table, Fit, RECENT]
    situation: Situation


class Observation(NamedTuple):
    """Room for one observation. Each record and the flat array after it are the same memory."""

    situation: Situation
    values: Table
    features: Features
    inputs: Table
    states: Table
    bits: Table  # of each part of the conduct, beyond what is usual


def new_observation() -> Observation:
    situation, features = Situation.table(1), Features.table(1)
    states, bits = np.zeros(len(STEP_VARIABLES), np.uint8), np.zeros(len(CONDUCT), np.float32)
    return Observation(
        situation[0], situation.view("<f4")[: len(states)], features[0], features.view("<f4"), states, bits
    )


@compiled
def take_situation(observation: Observation, memory: Memory, layout: Layout) -> None:
    copy_record(observation.situation, memory.situation)
    for variable in range(len(observation.states)):
        observation.states[variable] = state_of(layout, variable, observation.values[variable])


@compiled
def follow(observation: Observation, memory: Memory, minute: Minute, place: Place, layout: Layout) -> None:
    """All that a minute at rest needs."""
    remember(memory.history, minute)
    describe_minute(memory.situation, minute, memory.history, place)
    describe_step(memory.situation, minute.sog, minute.cog)
    take_situation(observation, memory, layout)


@compiled
def _surprise(bits: float) -> float:
    return bits / (8 + abs(bits))


@compiled
def weigh_conduct(observation: Observation, layout: Layout, table: Table, usual_bits: Table) -> None:
    bits, fit = observation.bits, observation.features.fit
    for variable in range(len(bits)):
        bits[variable] = variable_bits(layout, table, observation.states, variable) - usual_bits[variable]
    fit.speed_bits = _surprise(bits[_SPEED] + bits[_BRAKING])
    fit.route_bits = _surprise(bits[_TURNING])
    fit.lane_bits = _surprise(bits[_OFF_LANE] + bits[_COURSE_SHARE])


@compiled
def describe_fit(observation: Observation, memory: Memory, minute: Minute, place: Place, traffic: Traffic) -> None:
    """The features on which those of later minutes depend."""
    fit = observation.features.fit
    describe_place(observation.features, minute, place)
    fit.present_before = is_routine(traffic, minute, False)
    fit.routine = fit.present_before > 0 and is_routine(traffic, minute, True)
    average_fit(observation.features, memory.recent_fit, memory.history.minutes == 1)


@compiled
def describe(observation: Observation, memory: Memory, minute: Minute, place: Place, traffic: Traffic) -> None:
    """Fills in the features of a minute that has been followed and weighed."""
    describe_motion(observation.features, minute, memory.history)
    describe_fit(observation, memory, minute, place, traffic)
