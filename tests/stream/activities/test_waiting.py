from tests.stream.scenes import A, lives
from tests.stream.traffic.voyages import RULES, waits
from tests.traffic import START, raised, score


def test_a_ship_that_waits_off_her_port_is_one_note_and_one_activity():
    output = score(waits(), policy=RULES)
    (life,) = lives(output.alerts)
    assert life[0]["data"]["severity"] == "info" and "waiting" in life[0]["data"]["excused"]
    assert [event["data"]["kind"] for event in output.activities if event["type"].endswith("opened")] == ["waiting"]


def test_a_waiting_ship_that_reports_trouble_is_warned_of_once():
    ship = waits()
    ship["status"][(ship["sog"] <= 1) & (ship["time"] > START + 6 * 3600)] = 2
    assert raised(score(ship, policy=RULES)) == [(A, "not-under-command")]
