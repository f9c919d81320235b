"""Whom to inspect."""

import re

from wakeline.consumers.questions.ranking import risks

NOON, ONE = "2024-03-04T12:00:00Z", "2024-03-04T13:00:00Z"


def episode(mmsi, kind, severity="warning", **facts):
    usual = {"other_mmsi": None, "verdict": None, "since": NOON, "cleared": ONE, "evidence": []}
    return usual | {"mmsi": mmsi, "kind": kind, "severity": severity} | facts


def activity(mmsi, kind, **facts):
    usual = {"other_mmsi": None, "other_name": None, "vessel": {"name": None}, "start": NOON, "end": ONE}
    return usual | {"mmsi": mmsi, "kind": kind} | facts


def points(*arguments):
    return {mmsi: row["risk"] for mmsi, row in risks(*arguments).items()}


def test_the_reasons_add_up_to_the_risk():
    renamed = episode(1, "identity-change", "info", evidence=[{"name": "name", "normal": "OLD", "seen": "NEW"}])
    episodes = [
        renamed,
        episode(1, "drift", verdict="confirmed"),
        *[episode(1, "zone")] * 5,
        episode(1, "drift", "info"),
    ]
    gaps = [activity(1, "gap", reception=reception) for reception in ("good", "poor", "unknown")]
    meetings = [activity(1, "encounter", other_mmsi=2, other_name="BAD"), activity(3, "encounter", other_mmsi=1)]
    row = risks(episodes, gaps + meetings, [2])[1]
    assert row["reasons"] == (
        "zone alert, 5 times at 3 each, of which 3 count: 9; confirmed drift alert: 6; "
        "meeting with a listed vessel (with BAD): 4; change of identity (name from OLD to NEW): 3; "
        "gap in good reception: 3; meeting (with MMSI 3): 1"
    )
    assert row["risk"] == sum(map(int, re.findall(r": (\d+)", row["reasons"]))) == 26


def test_what_was_marked_false_counts_for_nothing_and_nor_does_its_activity():
    episodes = [episode(1, "gone-dark", verdict="false"), episode(2, "rendezvous", other_mmsi=3, verdict="false")]
    later = activity(1, "gap", reception="good", start="2024-03-05T12:00:00Z", end=None)
    assert points(episodes, [activity(1, "gap", reception="good"), activity(3, "encounter", other_mmsi=2), later]) == {
        1: 3
    }


def test_a_flag_counts_for_nothing_even_on_the_watch_list():
    def lifted(listed_by):
        return [episode(1, "watch-list", listed_by=listed_by), episode(1, "stopped"), episode(1, "drift", "critical")]

    unlisted = [episode(1, "stopped", "info"), episode(1, "drift")]
    assert points(lifted("flag"), []) == points(unlisted, []) == {1: 3}
    assert points(lifted("MMSI"), []) == {1: 11}


def test_a_victim_earns_no_points():
    assert (
        points([episode(1, "gnss-interference"), episode(2, "distress", "critical"), episode(0, "dark-vessel")], [])
        == {}
    )
