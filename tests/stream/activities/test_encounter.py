import pytest

from tests.stream.scenes import A, bystander, changed, riding, voyage
from tests.stream.traffic.calls import HOUSTON, activities_in, done, minutes
from tests.traffic import METRES, sail, score


def test_a_launch_beside_a_ship_at_anchor_is_an_encounter_and_at_a_berth_is_not():
    def visit(ship):
        launch = ship[60:120].copy()
        launch["mmsi"], launch["ship_type"], launch["length"], launch["name"] = A - 1, 60, 15, "LAUNCH"
        launch["lat"] += 40 / METRES
        return done(ship, launch, bystander(8), kind="encounter")

    (met,) = visit(voyage(riding(300)))
    assert (met["mmsi"], met["other_mmsi"], met["other_name"]) == (A, A - 1, "LAUNCH")
    assert minutes(met)[0] == pytest.approx(60, abs=2)
    assert visit(sail(A, [(300, 0, 0)], every=60)) == []


@pytest.mark.parametrize("second_m", [30, 90])
def test_a_second_boat_alongside_has_its_own_encounter(second_m):
    ship = voyage(riding(300))

    def boat(mmsi, first, last, metres):
        launch = changed(ship[first:last], mmsi=mmsi, ship_type=60, length=15)
        launch["lat"] += metres / METRES
        return launch

    met = done(ship, boat(A - 1, 60, 200, 60), boat(A - 2, 100, 150, second_m), bystander(8), kind="encounter")
    assert [(row["mmsi"], row["other_mmsi"]) for row in met] == [(A, A - 1), (A, A - 2)]
    assert [minute for row in met for minute in minutes(row)] == pytest.approx([60, 200, 100, 150], abs=4)


@pytest.mark.parametrize(("place", "count"), [(HOUSTON, 0), ({"lat": 28.5, "lon": -94.6}, 1)])
def test_boats_that_keep_together_in_harbour_have_not_met(place, count):
    one = sail(A, [(40, 0.3, 90), (20, 4, 90)], ship_type=37, length=12, **place)
    other = changed(one, mmsi=A + 1, lat=one["lat"] + 20 / METRES, time=one["time"] + 1)
    assert len(done(one, other, kind="encounter")) == count
    assert score(one, other).excused["encounter", "inshore"] == 1 - count


@pytest.mark.parametrize(
    ("place", "details", "count"),
    [
        ({"lat": 40, "lon": -40}, {"ship_type": 80}, 1),
        ({"lat": 40, "lon": -40}, {"ship_type": 37, "length": 12}, 0),
        (HOUSTON, {"ship_type": 80}, 0),
    ],
    ids=["tankers in mid-ocean", "boats on one mooring", "tankers at a quay"],
)
def test_ships_that_are_first_heard_lying_together_have_met_if_no_berth_is_near(place, details, count):
    one = sail(A, [(180, 0, 90)], **place, **details)
    other = changed(one, mmsi=A + 1, lat=one["lat"] + 45 / METRES, time=one["time"] + 1)
    assert len(done(one, other, kind="encounter")) == count


def test_a_boat_on_the_next_mooring_that_once_swings_close_has_not_met():
    ship = voyage(riding(300))
    boat = changed(ship, mmsi=A - 1, ship_type=60, length=15, lat=ship["lat"] + 200 / METRES)
    boat["lat"][200:205] -= 80 / METRES
    assert done(ship, boat, kind="encounter") == []


def test_the_tankers_meeting_off_california_is_an_encounter(shared_data):
    rows = activities_in(shared_data / "traffic/socal-2018-06-05.csv.gz")
    (met,) = (
        row for row in rows if row["kind"] == "encounter" and {row["mmsi"], row["other_mmsi"]} == {311000013, 311000111}
    )
    assert met["start"] < "2018-06-05T15:30" < "2018-06-05T19:50" < met["end"]
