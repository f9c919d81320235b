import numpy as np
import pytest
from pgmpy.inference import VariableElimination

from wakeline.models.network.discretise import find_edges
from wakeline.models.network.fitting import estimate, fit_network
from wakeline.models.network.inference import posterior
from wakeline.models.network.tables import Network
from wakeline.models.network.variables import Variable

LABELS = ("a", "b", "c")
VARIABLES = [
    *(Variable(name, labels=LABELS, tier=0) for name in ("wind", "type")),
    *(Variable(name, labels=LABELS) for name in ("speed", "size", "apart")),
    Variable("next_speed", labels=LABELS, tier=2, follows=("speed",)),
    Variable("never"),
]


@pytest.fixture(scope="module")
def known():
    random = np.random.default_rng(0)

    def mostly(values):
        return np.where(random.random(20_000) < 0.8, values, random.integers(3, size=20_000))

    wind, kind, apart = random.integers(3, size=(3, 20_000))
    speed = mostly((wind + kind) // 2)
    values = np.stack([wind, kind, speed, mostly(kind), apart, mostly(np.maximum(speed, wind)), wind * np.nan], axis=1)
    values[::50, 4] = np.nan
    return fit_network(VARIABLES, values, random), values


def test_a_known_structure_is_recovered(known):
    into_speed, onward = {("wind", "speed"), ("type", "speed")}, {("speed", "next_speed"), ("wind", "next_speed")}
    assert set(known[0].arcs()) == {*into_speed, *onward, ("type", "size")}


def test_array_scores_equal_pgmpys_own(known):
    network, values = known
    theirs = estimate(network, network.arcs(), values)
    names = [variable.name for variable in VARIABLES[:-1]]
    expected = [
        theirs.get_state_probability(dict(zip(names, row.tolist(), strict=False)))
        for row in network.states(values[:101])
    ]
    assert network.bits(values[:101]) == pytest.approx(-np.log2(expected))


def test_a_question_is_answered_with_the_frequencies_in_the_data(known):
    network, values = known
    frequencies = np.bincount(values[values[:, 3] == 2, 2].astype(int), minlength=4) / (values[:, 3] == 2).sum()
    assert posterior(network, 2, {3: 2}) == pytest.approx(frequencies, abs=0.02)
    theirs = VariableElimination(estimate(network, network.arcs(), values))
    expected = theirs.query(["wind"], {"next_speed": 1, "size": 2}, show_progress=False).values
    assert posterior(network, 0, {5: 1, 3: 2}) == pytest.approx(expected)


@pytest.mark.parametrize("centres", [(5,), (0, 12), (0, 8, 20, 30)])
def test_message_length_finds_the_number_of_classes(centres):
    random = np.random.default_rng(1)
    edges, states = find_edges(
        Variable("speed", resolution=0.1), random.normal(random.choice(centres, 3000), 1), random
    )
    assert states == len(centres)
    assert np.searchsorted(edges, centres).tolist() == list(range(states))


def test_north_is_one_class_and_unknown_is_a_state():
    random, variable = np.random.default_rng(2), Variable("course", "°", 1, period=360)
    network = Network.blank([variable])
    edges, states = find_edges(variable, random.normal(random.choice([0, 180], 3000), 10) % 360, random)
    network.layout["edges"][0, : len(edges)], network.layout["states"][0] = edges, states + 1
    assert network.states(np.array([[355], [5], [-3], [180], [np.nan]])).ravel().tolist() == [0, 0, 0, 1, 2]
