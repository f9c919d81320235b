"""A MAYDAY sent as text, an aid that is off position, and the types and flags that vessels are known by."""

import pytest

from tests.stream.scenes import A, aid, box, bystander, changed, changes, lives, rules, safety_text, summaries
from tests.traffic import LAT, START, log_of, raised, sail, score, together
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.messages import MESSAGE, Chunk, Tally
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.producers.watch_list import read_watch_list
from wakeline.stream.countries import flag_code, flag_codes, state_name
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import RowKind
from wakeline.stream.policy import Policy
from wakeline.stream.vessels import flag_of

QUIET = rules()
CALL = safety_text("MAYDAY, FIRE ON BOARD", 605)


def lying(hours):
    return sail(A, [(60 * hours, 0, 0)], every=300, name="ARUNA")


def distress(*traffic):
    log = log_of(together(*traffic, bystander(9)))
    (life,) = (each for each in lives(Engine(None, QUIET).process(log).alerts) if each[0]["data"]["kind"] == "distress")
    return life


def told(life):
    return [(alert["time"][11:16], alert["data"]["news"]) for alert in life]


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


@pytest.mark.parametrize(("ship_type", "found"), [(38, [(A, "zone")]), (30, [(A, "zone")]), (39, [])])
def test_a_trawler_is_a_fishing_vessel(ship_type, found):
    boat = sail(A, [(180, 3.5, 90)], ship_type=ship_type, length=30)
    assert (
        raised(score(boat, policy=rules(box(0.02, 0.4, name="Closed", alert="fishing", ship_types="fishing")))) == found
    )


def test_a_tug_with_its_barge_is_no_tanker():
    unit = sail(A, [(90, 13, 90)], ship_type=86, length=230, seed=1)
    (alert, *_) = score(unit, policy=rules(box(0.02, 0.2, name="Reef"))).alerts
    assert alert["data"]["vessel"]["type"] == "towing" and not raised(score(unit))


SPELLINGS = {
    "GB": ["UK", "U.K.", "gbr", "Great Britain"],
    "MH": ["Marshall Islands", "MARSHALL IS", "Marshall Islands (MH)"],
    "KP": ["North Korea", "Korea, North", "Dem. People's Rep. of Korea", "DPRK"],
    "KR": ["South Korea", "Korea, Republic of"],
    "CI": ["Côte d\u2019Ivoire", "Ivory Coast"],
    "KN": ["St. Kitts & Nevis"],
    "FK": ["Falkland Islands"],
    "IS": ["is"],
    None: ["Narnia", "", "Islands", "Jersey"],
}


def test_a_flag_as_people_write_it():
    wanted = {spelling: code for code, spellings in SPELLINGS.items() for spelling in spellings}
    assert {spelling: flag_code(spelling) for spelling in wanted} == wanted
    assert all(flag_code(state_name(code)) == flag_code(code) == code for code in flag_codes().values())
    assert [flag_of(digits * 10**6 + 1) for digits in (740, 232, 608)] == ["FK", "GB", "SH"]


def test_a_watch_list_of_flags_by_name(tmp_path):
    (tmp_path / "list.csv").write_text("flag\nNorth Korea\nMarshall Islands\nUK\n")
    ships = [sail(digits * 10**6 + 1, [(5, 12, 90)], lat=LAT - digits / 1000) for digits in (445, 538, 232, 740, 440)]
    found = raised(score(*ships, policy=Policy(watch_list=read_watch_list(tmp_path / "list.csv"))))
    assert sorted(mmsi // 10**6 for mmsi, kind in found if kind == "watch-list") == [232, 445, 538]
