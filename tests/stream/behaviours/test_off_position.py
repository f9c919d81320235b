from tests.stream.scenes import A, aid, changed, lives, summaries
from tests.stream.traffic.notices import QUIET, told
from tests.traffic import sail, score


def test_an_aid_that_is_off_position_is_a_note_until_it_is_back():
    output = score(changed(aid(40), slice(5, 15), off_position=True), policy=QUIET)
    (life,) = lives(output.alerts)
    assert summaries(output) == ["Aid to navigation NO 6 reports that it is off position, at 54.8500, 15.0000."]
    assert life[0]["data"]["severity"] == "info" and told(life) == [("10:15", "found"), ("11:15", "ended")]
    assert not len(output.tracks) and not output.activities


def test_an_aid_with_a_ships_mmsi_leaves_her_track_alone():
    ship = sail(A, [(60, 12, 90)])
    alone, both = score(ship, policy=QUIET), score(ship, changed(aid(15), mmsi=A, off_position=True), policy=QUIET)
    assert (
        not both.alerts and both.steps[["time", "lat", "lon"]].tolist() == alone.steps[["time", "lat", "lon"]].tolist()
    )
    assert both.dropped == {"aid with a ship's MMSI": 15}
