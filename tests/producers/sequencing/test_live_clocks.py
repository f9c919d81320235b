"""Live feeds whose times are wrong, late or missing, played against a clock that stands for this machine's."""

import numpy as np
import pytest

from tests.stream.scenes import A, beacon, changes, lives, rules, seconds, switched_off
from tests.traffic import LAT, START, log_of, raised, sail, together
from wakeline.base.toolkit.arrays import joined
from wakeline.consumers.console.picture import Picture
from wakeline.monitoring.metrics import Metrics
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.messages import Chunk, Tally, blank_messages
from wakeline.producers.sequencing.packing import pack, unpack
from wakeline.producers.sequencing.sequencer import Sequencer, SequencerState
from wakeline.services.retraining import Retrainer
from wakeline.stream.engine import ALL_STEPS, Engine
from wakeline.stream.log.feeds import recording_id
from wakeline.stream.log.records import REPORT, RowKind

YEAR = 365 * 86400


def traffic(minutes=60):
    ships = [
        sail(A + 10 + n, [(minutes, 12, (90, 120))], lat=LAT + 0.05 * n, start=START + n, every=10, seed=n)
        for n in range(8)
    ]
    drifting = sail(A, [(15, 12, 90), (5, (12, 2), 90), (minutes - 20, 2, 160)], lat=LAT - 0.2, every=10, seed=9)
    drifting["heading"] = 90
    return together(*ships, drifting)


class Played:
    """Each feed is its messages and when each arrives. `machine_s` is how far this machine's clock is from theirs.

    A feed named `roof/2` is `roof`, through ingest 2. It goes on from the state that was left `after` another play.
    """

    def __init__(self, feeds, *, until=None, machine_s=0, untimed=(), start=START, after=None, step=4):
        self.tally, self.status, self.errors_s, logs = Tally(), FeedStatus(), [], []
        sequencer = Sequencer(self.tally, status=self.status)
        if after:
            sequencer.restore(unpack(SequencerState, after.state))
        for now in np.arange(start, until or max(arrivals.max() for _, arrivals in feeds.values()) + step, step):
            for name, (messages, arrivals) in feeds.items():
                due, (feed, _, ingest) = messages[(arrivals > now - step) & (arrivals <= now)], name.partition("/")
                details = {"arrival": float(now + machine_s), "untimed": name in untimed, "quiet": not len(due)}
                logs.append(sequencer.push(Chunk(feed, due, live=True, **details), int(ingest or 0)))
            self.errors_s.append(self.status.clock_errors_s())
        self.log = joined([*logs, sequencer.drain()], REPORT)
        self.engine, self.state = (
            after.engine if after else Engine(None, rules(), ALL_STEPS),
            pack(sequencer.snapshot()),
        )
        self.output = self.engine.process(self.log)

    def fixes(self, after=0):
        fixes = self.log[(self.log["kind"] == RowKind.POSITION) & (self.log["time"] > START + after)]
        return sorted(fixes[["mmsi", "time"]].tolist())


def stamped(messages, error_s=0, late_s=0):
    wrong = messages.copy()
    wrong["time"] += error_s
    return wrong, messages["time"] + late_s


def two_receivers(error_s=0, late_s=0):
    """They share most ships, and the second alone hears the one that drifts."""
    messages = traffic()
    return {
        "roof": stamped(messages[messages["mmsi"] != A]),
        "mast": stamped(messages[messages["mmsi"] != A + 10], error_s, late_s),
    }


@pytest.fixture(scope="module")
def agreeing():
    played = Played(two_receivers())
    assert raised(played.output) == [(A, "drift")]
    return played


@pytest.mark.parametrize("machine_s", [0, 3 * YEAR], ids=["as it happens", "a recording"])
@pytest.mark.parametrize("error_s", [45, -45, 120, 3600, -3600, 8 * 3600, -8 * 3600])
def test_a_second_receiver_with_a_wrong_clock_changes_no_alert(agreeing, error_s, machine_s):
    played = Played(two_receivers(error_s), machine_s=machine_s)
    assert played.output.alerts == agreeing.output.alerts
    assert played.fixes(after=60) == agreeing.fixes(after=60)
    assert played.status.clock_errors_s() == {"roof": 0, "mast": error_s}


@pytest.mark.parametrize("error_s", [120, 3600, -8 * 3600])
def test_nor_if_it_is_heard_first(agreeing, error_s):
    played = Played(dict(reversed(two_receivers(error_s).items())))
    assert raised(played.output) == raised(agreeing.output)
    assert played.fixes(after=300) == agreeing.fixes(after=300)


def test_an_untimed_relay_that_is_late(agreeing):
    played = Played(two_receivers(45, late_s=45), untimed={"mast"})
    assert raised(played.output) == raised(agreeing.output)
    assert played.fixes(after=120) == agreeing.fixes(after=120)
    assert [feed.get("clock_error_s") for feed in played.status.as_json()] == [None, 45]


@pytest.mark.parametrize(
    ("error_s", "late_s", "untimed"), [(45, 45, {"lone"}), (-45, 0, ()), (100, 0, ()), (0, 120, ())], ids=str
)
def test_a_lone_receiver_is_set_right_by_the_seconds_that_fixes_state(error_s, late_s, untimed):
    messages = traffic(21)
    messages["second"] = messages["time"] % 60
    played = Played({"lone": stamped(messages, error_s, late_s)}, untimed=untimed)
    assert played.fixes(after=300) == sorted(messages[messages["time"] > START + 300][["mmsi", "time"]].tolist())


def satellite():
    beacons = [beacon(1, start=START + 100 * n) for n in range(60)]
    for number, message in enumerate(beacons):
        message["mmsi"] = 974000001 + number
    ships = [sail(A + 100 + n, [(120, 12, 90)], lat=-30 + n, start=START + 7 * n, every=240) for n in range(40)]
    messages = together(*ships, *beacons)
    arrivals = messages["time"] + np.random.default_rng(0).uniform(1200, 5400, len(messages))
    return messages[np.argsort(arrivals)], np.sort(arrivals)


@pytest.mark.parametrize(("machine_s", "most_lost"), [(0, 0), (3 * YEAR, 10)], ids=["as it happens", "a recording"])
def test_a_satellite_feed_loses_no_beacon(machine_s, most_lost):
    played = Played({"satellite": satellite()}, machine_s=machine_s, step=10)
    assert played.tally.dropped["wild time"] <= most_lost
    assert sum(kind == "distress" for _, kind in raised(played.output)) == 60


def test_with_a_shore_feed_it_moves_neither_the_map_nor_the_hours_heard(tmp_path):
    played = Played({"shore": stamped(traffic(120)), "satellite": satellite()}, until=START + 7200, step=10)
    picture, retrainer, engine = Picture(), Retrainer(tmp_path, 0, {}, Metrics("run")), Engine(None, rules(), ALL_STEPS)
    clocks = []
    for log in np.split(played.log, np.flatnonzero(np.diff(played.log["feed"])) + 1):
        retrainer.hear(log)
        picture.observe(engine.process(log).steps)
        clocks.append(picture.now)
    assert clocks == sorted(clocks)
    assert retrainer.notes["heard_h"] == pytest.approx(2, abs=0.02)


@pytest.mark.parametrize("machine_s", [0, 3 * YEAR], ids=["as it happens", "a recording"])
def test_ten_messages_from_next_year_clear_nothing(machine_s):
    messages, arrivals = stamped(together(traffic(30), beacon(30)))
    messages["time"][np.flatnonzero(messages["time"] >= START + 600)[:10]] += YEAR
    played = Played({"roof": (messages, arrivals)}, machine_s=machine_s)
    assert played.log["known"].max() < START + 1900
    assert [changes(life) for life in lives(played.output.alerts) if life[0]["data"]["kind"] == "distress"] == [
        ["raised"]
    ]


def cleared(played):
    return [
        (alert["data"]["summary"], seconds(alert["time"]))
        for alert in played.output.alerts
        if "cleared" in alert["type"]
    ]


def test_a_silent_feed_ends_its_alerts_as_contact_lost_and_frees_its_vessels():
    played = Played({"roof": stamped(together(switched_off(), traffic(21)[:100]))}, until=START + 7 * 3600, step=30)
    ((summary, time),) = cleared(played)
    assert "contact lost" in summary and 31 * 60 <= time - START <= 33 * 60
    assert not any(played.engine.take_changes().values())


def test_so_does_a_feed_that_is_no_longer_read():
    before = Played({"old": stamped(switched_off())})
    other = {"new": stamped(sail(A, [(40, 12, 90)], start=START + 600))}
    after = Played(other, start=START + 600, after=before, step=30)
    assert ["contact lost" in summary for summary, _ in cleared(after)] == [True]


def test_an_alert_that_lapses_while_the_process_is_down_is_no_all_clear():
    before = Played({"roof": stamped(switched_off())})
    later = {"roof": stamped(sail(A, [(2, 12, 90)], start=START + 7200))}
    after = Played(later, start=START + 7200, after=before)
    assert ["contact lost" in summary for summary, _ in cleared(after)] == [True]


@pytest.mark.parametrize("ago_s", [3600, YEAR])
def test_a_backfill_of_the_same_vessels_leaves_live_alerts_alone(ago_s):
    live = Played({"roof": stamped(together(traffic(), beacon(60)))})
    backfill = log_of(stamped(together(traffic(), beacon(60)), -ago_s)[0])
    backfill["feed"] = recording_id(1)
    before, alerts = live.engine.take_changes(), live.engine.process(backfill).alerts
    assert before and not any(key in before or state for key, state in live.engine.take_changes().items())
    assert sorted(life[0]["data"]["kind"] for life in lives(alerts)) == ["distress", "drift"]


def test_a_flood_of_numbers_locks_out_no_beacon_and_no_ship_and_fills_no_engine():
    flood, tally = blank_messages(100_000), Tally()
    flood["mmsi"], flood["time"] = 300_000_001 + np.arange(len(flood)), START + np.arange(len(flood)) / 100
    flood["lat"], flood["lon"] = np.random.default_rng(0).uniform(-50, 50, (2, len(flood)))
    early, late = sail(A, [(30, 12, 90)], start=START - 300), sail(A + 1, [(10, 12, 90)], start=START + 900)
    messages = together(flood, early, late, beacon(1, start=START + 1001))
    log = Sequencer(tally, max_vessels=1 << 16).push(Chunk("files", messages))
    assert np.count_nonzero(log["kind"] == RowKind.BEACON) == 1
    assert np.count_nonzero(log["mmsi"] == A) == len(early) and np.count_nonzero(log["mmsi"] == A + 1) >= len(late) - 2
    assert len(np.unique(log["mmsi"])) < 32_000
