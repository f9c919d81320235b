import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests import traffic
from wakeline.learning.training import gather_lessons
from wakeline.models.dbn.scoring import StepValues
from wakeline.models.dbn.variables import STEP_VARIABLES
from wakeline.models.detector.attribution import odds_by_topic
from wakeline.models.detector.calibration import PRIOR_SHARES, Levels, calibrate_motion, levels_of
from wakeline.models.detector.classifier import Layers, log_odds
from wakeline.models.detector.disturbing import Copier
from wakeline.models.detector.examples import Observer, make_examples
from wakeline.models.detector.features import FEATURES
from wakeline.models.detector.fitting import as_network
from wakeline.models.detector.verdict import Consequence
from wakeline.models.minute import Minute
from wakeline.models.model import starter_model
from wakeline.models.network.variables import WEATHER
from wakeline.models.places.fitting import TrafficCounts
from wakeline.models.places.grid import GridLevel
from wakeline.models.places.traffic import is_routine, place_row
from wakeline.models.scorer import DEFAULT_BUDGET, at_budget

FERRY = 219_900_001


@pytest.fixture(scope="module")
def minutes():
    return gather_lessons([[traffic.log_of(traffic.normal_traffic(8))]]).minutes


def observer_of(model):
    return Observer(model.traffic, model.steps, model.calibration["usual_conduct_bits"])


def test_a_steps_fields_are_the_networks_variables():
    assert [*StepValues.dtype.names[:-1], *WEATHER] == [variable.name for variable in STEP_VARIABLES]


def test_the_compiled_classifier_equals_torchs():
    classifier = starter_model().classifier
    inputs = np.random.default_rng(0).random((50, FEATURES), np.float32)
    expected = as_network(classifier)(torch.tensor((inputs - classifier["centre"]) * classifier["scale"])).detach()
    assert [log_odds(classifier, Layers.blank(), row) for row in inputs] == pytest.approx(expected[:, 0], abs=1e-3)


def test_training_sees_a_minute_as_the_engine_does(model):
    output = traffic.score(traffic.circling(), model=model)
    examples = make_examples(observer_of(model), output.minutes, np.ones(len(output.minutes)), 0, None)
    unit = at_budget(model.calibration["motion"][Consequence.MAJOR], DEFAULT_BUDGET)
    scores = output.steps["score"][np.isin(output.steps["time"], examples.minutes["time"])]
    assert scores.max() > 1
    assert levels_of(model.classifier, examples).levels / unit == pytest.approx(scores, abs=0.02)


@given(st.integers(0, 999))
def test_a_copys_positions_follow_its_speed_and_course(minutes, seed):
    copies = Copier(minutes, minutes["active"] * 1.0).copies(3, np.random.default_rng(seed))
    rows = copies.minutes
    legs = np.flatnonzero((np.diff(rows["track"]) == 0) & copies.disturbed[1:] & (rows["interval_s"][1:] < 60))
    moved = np.diff(rows["lat"]) + 1j * np.diff(rows["lon"]) * np.cos(np.radians(rows["lat"][1:]))
    claimed = rows["sog"] * np.exp(1j * np.radians(rows["cog"]))
    errors = np.abs(moved[legs] * traffic.METRES / 1852 * 60 - claimed[legs + 1])
    assert np.mean(errors > 1) < 0.2 if len(legs) else not (copies.disturbed & copies.untouched).any()


def test_a_vessel_left_out_has_no_part_in_the_places_but_keeps_its_routine(minutes):
    counts, crossing = TrafficCounts(minutes), minutes[(minutes["mmsi"] == FERRY) & (minutes["sog"] > 15)][5]
    whole, without = counts.traffic(np.empty(0)), counts.traffic(np.array([FERRY]))
    assert [each.places["vessels"][place_row(each, crossing), GridLevel.AREA] for each in (whole, without)] == [1, 0]
    assert is_routine(without, crossing, True)
    crossing["sog"] = 3
    assert is_routine(without, crossing, False) and not is_routine(without, crossing, True)


def test_a_single_passage_is_not_its_own_routine(minutes):
    assert not is_routine(TrafficCounts(minutes).traffic(np.empty(0)), minutes[20], False)


def test_the_budget_counts_hours_under_way_and_holds_on_other_traffic():
    def levels(seed, moored_share):
        random, rows = np.random.default_rng(seed), Minute.table(600_000)
        rows["mmsi"], rows["time"] = np.arange(len(rows)) // 60, np.arange(len(rows)) * 60.0
        under_way = rows["mmsi"] >= moored_share * rows["mmsi"].max()
        rows["sog"] = 10 * under_way
        peaks = np.repeat(random.exponential(1, len(rows) // 60), 60)
        return Levels(rows, (rows["mmsi"] % 2).astype(np.uint8), peaks * under_way)

    thresholds = calibrate_motion([levels(0, moored_share=0.5)], PRIOR_SHARES, None)
    other = levels(1, moored_share=0).levels[::60]
    ships, boats = (
        100 * np.mean(other >= at_budget(thresholds[each], 2)) for each in (Consequence.MAJOR, Consequence.MINOR)
    )
    assert 1.3 < ships < 2.2
    assert boats < ships / 1.5


def test_the_odds_of_a_circle_are_owed_to_its_course():
    starter, minutes = starter_model(), traffic.score(traffic.circling()).minutes
    inputs = observer_of(starter).observe(minutes, minutes["active"]).inputs
    (calm, _), (odds, topics) = (odds_by_topic(starter.classifier, inputs[row]) for row in (40, 70))
    assert calm < 0 < odds
    assert topics[0][0] == "changes of course"
