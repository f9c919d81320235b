"""Each threshold of `grounding-risk`, from both sides."""

import pytest
import shapely
from pytest import approx

from tests.stream.scenes import B, changed
from tests.stream.waters import COAST, KM_A_MINUTE, ship, told, waters, with_routes, worst, zones_of
from tests.traffic import score
from wakeline.stream.counts import Counts

KIND = "grounding-risk"
RUN_KM = 12 * KM_A_MINUTE


def standing_on(minutes=35, knots=12, **details):
    """It would reach the coast in so long, and is last heard just short of it."""
    return ship(-minutes * knots * KM_A_MINUTE, [(minutes - 0.5, knots, 90)], **details)


def times_left(*ships, land=COAST, **details):
    return [(each["severity"], approx(each["time left"], abs=25)) for each in told(KIND, *ships, land=land, **details)]


OPEN_COAST = [("warning", 1190), ("critical", 320)]
LAST_MINUTES = [("warning", 320)]
OFF_ROUTE = [("warning", 860), ("critical", 320)]


def test_an_open_coast_gives_twenty_minutes_and_is_critical_when_she_must_act():
    assert times_left(standing_on()) == OPEN_COAST
    first = told(KIND, standing_on(), land=COAST)[0]
    assert "is standing on towards the shore" in first["summary"] and "will reach it in 20 min" in first["summary"]
    assert first["forecast"][-1]["lon"] == approx(-40, abs=0.002)


@pytest.mark.parametrize(("knots", "severity"), [(6, "critical"), (4, None)])
def test_she_must_be_steaming(knots, severity):
    assert worst(KIND, standing_on(knots=knots), land=COAST) == severity


def test_she_must_have_held_her_course_for_eight_minutes():
    assert told(KIND, standing_on(18), land=COAST)[0]["at"] == 480


def test_the_shore_is_looked_for_every_twenty_seconds():
    assert told(KIND, standing_on((1200 + 565) / 60, every=2), land=COAST)[0]["at"] == 580


@pytest.mark.parametrize(("degrees", "severity"), [(3, "critical"), (6, None)])
def test_a_ship_that_is_being_steered_is_not_standing_on(degrees, severity):
    assert worst(KIND, ship(-30 * RUN_KM, [(3, 12, 90), (3, 12, 90 + degrees)] * 5), land=COAST) == severity


@pytest.mark.parametrize(("knots", "severity"), [(11.5, "critical"), (10.5, None)])
def test_nor_is_one_that_eases_her_engine(knots, severity):
    assert worst(KIND, ship(-30 * RUN_KM, [(3, 12, 90), (3, knots, 90)] * 5), land=COAST) == severity


@pytest.mark.parametrize(("port_km", "expected"), [(15, LAST_MINUTES), (30, OPEN_COAST)])
def test_near_a_port_ships_come_close(port_km, expected):
    assert times_left(standing_on(), port=(0, port_km)) == expected


@pytest.mark.parametrize(
    ("width_km", "expected"), [(2.5, []), (4.5, LAST_MINUTES), (12, LAST_MINUTES), (20, OPEN_COAST)]
)
def test_and_so_they_do_with_little_sea_room(width_km, expected):
    inlet = shapely.box(-40, -150, 150, 150) - shapely.box(-41, -width_km / 2, 0, width_km / 2)
    closed = shapely.box(-width_km - 50, -150, -width_km, 150)
    land = inlet if width_km < 3 else shapely.MultiPolygon([COAST, closed])
    knots = 5.5 if width_km < 10 else 12
    minutes = 35 if width_km < 3 else min(35, (width_km - 0.1) / knots / KM_A_MINUTE)
    assert times_left(standing_on(minutes, knots), land=land) == expected


@pytest.mark.parametrize(
    ("land", "severity"),
    [
        (COAST - shapely.box(-1, 0.29, 40, 0.6).union(shapely.box(-1, 0.01, 0.4, 0.6)), "critical"),
        (shapely.box(0, -0.5, 5, 0.5), "critical"),
        (shapely.box(0, -0.025, 5, 0.025), "warning"),
        (shapely.box(0, -150, 1.5, 150), "critical"),
        (shapely.box(0, -150, 0.7, 150), "warning"),
    ],
    ids=["a creek", "a headland", "a rock", "a broad spit", "a breakwater"],
)
def test_it_is_critical_only_if_there_is_no_way_past(land, severity):
    assert worst(KIND, standing_on(), land=land) == severity


@pytest.mark.parametrize(("half_km", "severity"), [(0.45, "critical"), (0.22, "warning")])
def test_a_way_past_lies_within_ten_degrees(half_km, severity):
    assert worst(KIND, standing_on()[:-26], land=shapely.box(0, -half_km, 5, half_km)) == severity


@pytest.mark.parametrize(("depth_km", "severity"), [(0.6, "critical"), (2.2, "warning")])
def test_a_shallow_bight_is_no_way_past(depth_km, severity):
    assert worst(KIND, standing_on()[:-26], land=COAST - shapely.box(-1, 0.1, depth_km, 3)) == severity


def passing(y, course=90):
    """Another ship's track in training, which lies so far to the north."""
    return with_routes(changed(ship(-20, [(60, 12, 90)], y, B, every=60), cog=course))


@pytest.mark.parametrize(
    ("aside_km", "course", "expected"),
    [(0.2, 90, []), (0.45, 90, OFF_ROUTE), (0, 100, []), (0, 112, OFF_ROUTE), (3, 90, OFF_ROUTE), (5, 90, OPEN_COAST)],
)
def test_where_training_saw_ships_she_must_be_off_their_way(aside_km, course, expected):
    assert times_left(standing_on(), model=passing(aside_km, course)) == expected


def landfall(minutes=60, clear_km=1.5, astern=None):
    """It will pass so far south of a headland, on a coast that lies away to the north-east."""
    land = shapely.MultiPolygon([shapely.box(0, clear_km, 80, 80), *shapely.get_parts(astern)])
    return told(KIND, standing_on(minutes), land=land)


def test_a_ship_that_comes_in_from_the_ocean_is_warned_of_a_mile_off():
    (alert,) = landfall()
    assert "will be within a mile of it in 20 min" in alert["summary"] and alert["severity"] == "warning"
    assert (landfall(clear_km=2.5), landfall(30)[0]["at"]) == ([], 1200)


@pytest.mark.parametrize(
    ("island", "is_told"),
    [
        (shapely.box(-50, -19, -45, -15), False),
        (shapely.box(-50, -33, -45, -29), True),
        (shapely.box(-100, -5, -90, 5), True),
        (shapely.box(-16, -19, 5, -15) | shapely.box(-16, 15, -0.1, 19), False),
    ],
    ids=["coasting", "clear of an island", "an island far astern", "a strait"],
)
def test_one_that_is_coasting_is_not(island, is_told):
    assert bool(landfall(astern=island)) == is_told


def adrift(x=-5.0, minutes=105):
    return changed(ship(x, [(minutes, 1.5, 90)], every=20), heading=0)


def test_a_ship_adrift_is_told_an_hour_before_and_is_critical_at_twenty_minutes():
    assert times_left(adrift()) == [("warning", 3590), ("critical", 1190)]
    assert "is being set on to the shore at 1.5 kn towards 090°" in told(KIND, adrift(), land=COAST)[0]["summary"]


def test_a_hazard_counts_as_shore_and_another_zone_does_not():
    farm = shapely.box(0, -1, 2, 1)
    alerts = told(KIND, standing_on(), zones=zones_of(farm, name="Wind farm", hazard=True, alert="none"))
    assert [(each["severity"], approx(each["time left"], abs=25)) for each in alerts] == OPEN_COAST
    assert "standing on towards Wind farm" in alerts[0]["summary"]
    assert told(KIND, standing_on(), zones=zones_of(farm, name="Reserve", hazard="No")) == []


def test_a_drift_towards_a_cable_is_told_an_hour_before():
    cable = zones_of(shapely.LineString([(0.5, -9), (0.5, 9)]), name="Link")
    first = told("zone", adrift(), zones=cable)[0]
    assert "is drifting towards Link" in first["summary"] and first["time left"] == approx(3590, abs=25)


def test_a_boat_is_not_told_of():
    assert told(KIND, standing_on(length=15, ship_type=37), land=COAST) == []


@pytest.mark.parametrize(("knots", "port_km", "severity"), [(6, 1.5, None), (9, 1.5, "warning"), (6, 4.5, "warning")])
def test_a_slow_ship_in_a_harbour_is_berthing(knots, port_km, severity):
    assert worst(KIND, standing_on(knots=knots), land=COAST, port=(0, port_km)) == severity


@pytest.mark.parametrize(
    ("south_km", "north_km", "is_told"),
    [(1.5, 5.5, False), (3, 5.5, True), (1.5, 12, True)],
    ids=["along one bank of a sound", "in the middle of it", "in the corner of a bay"],
)
def test_in_landlocked_water_that_no_model_knows_land_is_always_ahead(south_km, north_km, is_told):
    land = shapely.box(-40, -150, 150, 150) - shapely.box(-41, -south_km, 0, north_km)
    assert bool(told(KIND, standing_on(), land=land)) == is_told


def test_a_warning_admits_that_the_shoreline_may_lack_a_channel():
    warning, critical = told(KIND, standing_on(), land=COAST)
    assert "a channel that the shoreline lacks" in warning["summary"] and "channel" not in critical["summary"]


def test_a_landfall_near_a_port_is_counted():
    with waters(shapely.box(0, 1.5, 80, 80), port=(0, 2)):
        output = score(standing_on(60))
    counts = Counts()
    counts.add_counts(output)
    assert KIND not in {alert["data"]["kind"] for alert in output.alerts} and counts.excused[KIND, "time-to-turn"] == 1
