import numpy as np
import pytest

from tests.stream.scenes import A, bystander, changes, lives, safety_text
from tests.stream.traffic.notices import QUIET, told
from tests.traffic import LAT, LON, START, log_of, raised, sail, score, together
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.messages import MESSAGE, Chunk, Tally, blank_messages
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import RowKind


@pytest.mark.parametrize(("status", "expected"), [(14, [(970010001, "distress")]), (15, [])])
def test_a_beacon_alarms_unless_it_is_a_test(status, expected):
    beacon = blank_messages(3)
    beacon["kind"], beacon["mmsi"], beacon["status"], beacon["time"] = (
        RowKind.BEACON,
        970010001,
        status,
        START + np.arange(3),
    )
    beacon["lat"][1:], beacon["lon"][1:] = LAT, LON
    output = score(beacon)
    assert (raised(output, ["critical"]), len(output.tracks)) == (expected, 0)
    assert [alert["data"]["position"]["lat"] for alert in output.alerts] == [None, LAT, LAT][: 3 * len(expected)]


CALL = safety_text("MAYDAY, FIRE ON BOARD", 605)


def lying(hours):
    return sail(A, [(60 * hours, 0, 0)], every=300, name="ARUNA")


def distress(*traffic):
    log = log_of(together(*traffic, bystander(9)))
    (life,) = (each for each in lives(Engine(None, QUIET).process(log).alerts) if each[0]["data"]["kind"] == "distress")
    return life


def test_a_mayday_is_critical_at_once_and_stands_for_six_hours():
    life = distress(lying(8), CALL, safety_text("MAYDAY, FIRE ON BOARD", 700))
    assert life[0]["data"]["summary"] == (
        'Cargo ship ARUNA sent "MAYDAY, FIRE ON BOARD" at 10:10; it was at 54.8500, 15.0000 at 10:10.'
    )
    assert life[0]["data"]["severity"] == "critical" and told(life) == [("10:10", "found"), ("16:45", "ended")]


def test_a_ship_that_falls_silent_after_it_is_still_in_distress():
    life = distress(lying(0.2), CALL)
    assert told(life)[1] == ("10:45", "not-heard") and "the feed has ended" in life[-1]["data"]["summary"]


def test_a_ship_that_has_given_no_position_is_placed_when_it_does():
    first, placed, *_ = distress(CALL, lying(1)[4:])
    assert first["data"]["summary"].endswith("at 10:10; it has given no position.")
    assert (placed["data"]["position"]["lat"], placed["data"]["vessel"]["name"]) == (LAT, "ARUNA")


def test_it_follows_her_by_the_mile_and_tells_what_she_adds():
    life = distress(sail(A, [(55, 3, 90)]), CALL, safety_text("MAYDAY ABANDONING SHIP", 905))
    assert [news for _, news in told(life)][:5] == ["found", "more", "more", "more", "not-heard"]
    assert "ABANDONING" in life[1]["data"]["summary"]


def test_only_her_own_cancellation_ends_it():
    others = safety_text("CANCEL MAYDAY", 700, A + 1), safety_text("MAYDAY RELAY ARUNA ON FIRE", 700, A + 1)
    life = distress(lying(2), CALL, *others, safety_text("THANKS", 800), safety_text("CANCEL MY MAYDAY", 1205))
    assert told(life) == [("10:10", "found"), ("10:20", "ended")] and changes(life) == ["raised", "cleared"]
    assert life[1]["data"]["summary"] == "Cargo ship ARUNA has cancelled its call, so the distress alert is closed."


def test_a_call_after_a_cancellation_is_a_new_alert_across_restarts():
    log = log_of(together(lying(1), CALL, safety_text("CANCEL MAYDAY", 700), safety_text("MAYDAY", 800)))
    store, alerts = {}, []
    for row in range(len(log)):
        engine = Engine(None, QUIET)
        engine.restore(filter(None, store.values()))
        alerts += engine.process(log[row : row + 1]).alerts
        store |= engine.take_changes()
    assert alerts == Engine(None, QUIET).process(log).alerts
    assert [life[0]["time"][11:19] for life in lives(alerts)] == ["10:10:05", "10:13:20"]


def test_a_live_mayday_is_not_dropped_for_its_time():
    sequencer, messages = Sequencer(Tally()), joined([lying(1), safety_text("MAYDAY", 10**8)], MESSAGE)
    log = sequencer.push(Chunk("roof", messages, live=True, quiet=True, arrival=START + 3600))
    assert log["time"][log["kind"] == RowKind.MAYDAY].tolist() == [START + 3600]
