"""Where a silent vessel is looked for."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.consumers.questions.scene import stored
from tests.consumers.questions.test_detections import detected, matches
from tests.stream.scenes import A, B
from tests.traffic import LAT, LON, METRES, START, log_of, sail, together
from wakeline.consumers.questions.detection_alerts import detection_alerts
from wakeline.consumers.questions.detections import match_detections
from wakeline.consumers.questions.guess_weights import fitted, spread
from wakeline.consumers.questions.guesses import guesses, voyages_of
from wakeline.consumers.questions.lanes import lanes
from wakeline.consumers.store.legs import LEG
from wakeline.learning.guess_weights import examples, fit
from wakeline.stream.policy import Policy

OXBOW = [(20, 8, 90), (9, 8, 0), (6, 8, 90), (9, 8, 180), (20, 8, 90)]
APEX = 64


def river(lon):
    """Four ships go round an oxbow, and then one that is silent in it."""
    earlier = [sail(B + number, OXBOW, start=START - 900 * (number + 1), lon=lon, seed=number) for number in range(4)]
    return sail(A, OXBOW, lon=lon), earlier


@pytest.mark.parametrize("lon", [LON, 179.92])
def test_she_is_looked_for_round_the_bend_that_others_took(lon):
    ship, earlier = river(lon)
    overland = detected(ship[APEX : APEX + 1], -2200)
    both, silent = (detected(ship[APEX : APEX + 1]), overland), np.delete(ship, slice(39, 90))
    with stored(silent, *earlier) as tracks:
        assert matches(tracks, *both) == [A, None]
    with stored(silent) as tracks:
        assert matches(tracks, *both) == [None, A]


def test_waters_that_nobody_sailed_between_have_no_lane():
    def leg(west, east):
        return A, (START, LAT, LON + west, 8, 90), (START + 60, LAT, LON + east, 8, 90)

    silence, steps = np.array([leg(0, 0.1)], LEG), [leg(at / 100, (at + 1) / 100) for at in range(10)]
    ((row, turns),) = lanes(silence, np.array(steps, LEG))
    assert (row, len(turns)) == (0, 11) and (np.diff(turns.real) > 600).all()
    assert not list(lanes(silence, np.array(steps[:4] + steps[5:], LEG)))


def test_one_that_arrived_early_is_found_at_her_berth():
    ferry = sail(A, [(30, 18, 90), (40, 0, 90)])
    with stored(np.delete(ferry, slice(45, 96))) as tracks:
        (row,) = match_detections(tracks, detected(ferry[66:67])).rows
    assert (row["mmsi"], row["heard"]) == (A, False) and row["off_m"] < 100


def test_two_that_cannot_be_told_apart_say_so_and_the_alert_is_still_raised():
    ships = [sail(A + number, [(60, 12, 90)], lat=LAT + number / 50) for number in range(3)]
    seen = [detected(ships[0][50:51], north) for north in (60, -60, -5000)] + [detected(ships[1][50:51])]
    with stored(*ships) as tracks:
        found = match_detections(tracks, np.concatenate(seen))
    assert [row["chance"] for row in found.rows] == pytest.approx([0.5, 0.5, 0.99, 0.99], abs=0.03)
    unsure, sure = (alert["data"] for alert in detection_alerts(found, Policy(), Counter())[::2])
    assert unsure["severity"] == sure["severity"] == "warning"
    assert "the chance that it has no AIS is 50 in 100" in unsure["summary"] and "chance" not in sure["summary"]


def test_one_image_of_a_crowd_matches_no_vessel_twice():
    """Its detections have times of their own, and most vessels could be one of the few that are dark."""
    boats = [sail(A + number, [(60, 0, 0)], lat=LAT + 40 * number / METRES, length=12) for number in range(16)]
    seen = [detected(boat[40 + number : 41 + number]) for number, boat in enumerate(boats)]
    with stored(*(boat for number, boat in enumerate(boats) if number % 6)) as tracks:
        found = list(filter(None, matches(tracks, *seen)))
    assert len(found) == len(set(found)) == 13


def _floats(least, most):
    return st.floats(least, most, width=16)


_MOTIONS = st.tuples(_floats(0, 102) | st.just(np.nan), _floats(0, 360) | st.just(np.nan))


@settings(max_examples=60)
@given(
    *(_floats(-89, 89), _floats(-180, 180), _floats(-0.5, 0.5), st.integers(0, 43_200), _floats(0, 1)),
    *(_MOTIONS, _MOTIONS, st.sampled_from([None, "before", "after"])),
)
def test_on_any_leg_the_guesses_share_out_one_vessel(lat, lon, degrees, seconds, share, leaving, arriving, unknown):
    legs = np.array([(A, (START, lat, lon, *leaving), (START + seconds, lat + degrees, lon - degrees, *arriving))], LEG)
    if unknown:
        legs[unknown]["lat"] = legs[unknown]["lon"] = np.nan
    places, courses, signs = guesses(voyages_of(legs, np.empty(0, LEG)), np.array([START + share * seconds]))
    errors = spread(fitted(), signs, np.array([1.0]))
    assert np.isfinite(places).all() and np.allclose(np.abs(courses), 1)
    assert (np.exp(errors.peak) * 2 * np.pi * np.sqrt(errors.along * errors.across)).sum() == pytest.approx(1, 1e-3)


def test_the_reach_of_a_guess_is_where_its_density_falls_to_the_least():
    legs = np.array([(A, (START, LAT, LON, 9, 80), (START + 1500, LAT, LON + 0.1, 6, 120))], LEG)
    errors = spread(fitted(), guesses(voyages_of(legs, legs[:0]), np.array([START + 700])).signs, np.array([100.0]))
    reach_m = errors.reach_m(1e-9)
    at_reach = errors.log_densities(reach_m * np.where(errors.along > errors.across, 1, 1j))
    assert np.exp(at_reach[np.isfinite(reach_m)]) == pytest.approx(1e-9, 1e-3) and np.isfinite(reach_m).any()
    assert (errors.peak[np.isnan(reach_m)] <= np.log(1e-9)).all()


def test_fitting_learns_from_silences_that_it_cuts_and_gives_weights_like_those_shipped():
    ships = [sail(A + number, OXBOW * 2, start=START + 300 * number, every=60, seed=number) for number in range(12)]
    signs, offs = map(
        np.concatenate, zip(*examples(log_of(together(*ships)), 6, np.random.default_rng(0)), strict=True)
    )
    untaught, taught = fit(signs, offs, 2), fit(signs, offs, 150)
    before, after = (
        np.logaddexp.reduce(spread(each, signs, np.full(len(signs), 100.0)).log_densities(offs), axis=1).mean()
        for each in (untaught, taught)
    )
    assert after > before + 1
    assert {name: each.shape for name, each in taught.items()} == {name: each.shape for name, each in fitted().items()}
