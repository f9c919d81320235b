"""The picture is a function of its log alone, however many ingests write that."""

import json
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.producers.sequencing.test_clock_steps import collision, fleet, stepped
from tests.producers.sequencing.test_live_clocks import Played, stamped
from tests.stream.scenes import A, B, beacon, rules
from tests.traffic import LAT, LON, START, became_critical, sail, together
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.base.toolkit.records import Record, f8, u4
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.messages import MessageKind, Tally
from wakeline.producers.sequencing.entries import Entry, Numbered, Observation, decode_entries
from wakeline.producers.sequencing.packing import pack, unpack
from wakeline.producers.sequencing.pictures import MOST_RECORDINGS, Pictures
from wakeline.stream.engine import Engine
from wakeline.stream.log.feeds import recording_id
from wakeline.stream.log.records import REPORT, RowKind
from wakeline.stream.log.wire import Repeats, UnreadableBatch, decode_batch, numbered_batches


def eventful():
    """A collision, a beacon, a ship that falls silent, and four that are thrown onto one spot."""
    spoofed = together(*(sail(A + 50 + n, [(38, 9, 0)], lat=LAT - 1, lon=LON + n / 50, every=20) for n in range(4)))
    thrown = (spoofed["time"] > START + 900) & (spoofed["time"] < START + 1500)
    spoofed["lat"][thrown] = LAT - 2 + np.arange(np.count_nonzero(thrown)) * 1e-6
    spoofed["lon"][thrown] = LON + 2
    return together(
        fleet(38), collision(), beacon(5, start=START + 700), spoofed, sail(A + 60, [(3, 12, 90)], lat=LAT + 0.07)
    )


@cache
def troubled_log():
    """Each entry and when it was logged, with every kind of thing that the picture must remember."""
    traffic, random = eventful(), np.random.default_rng(0)
    jumbled, arrivals = stamped(traffic[traffic["mmsi"] % 2 == 0], 3600)
    arrivals += random.uniform(0, 2.5, len(arrivals))
    jumbled["time"][300] += 9e6
    feeds = {
        ("roof", 1): stepped(traffic, -1200, 400),
        ("roof", 2): stamped(traffic[traffic["time"] < START + 1000]),
        ("mast", 2): (jumbled[np.argsort(arrivals)], np.sort(arrivals)),
        ("pier", 3): stamped(sail(A + 70, [(3, 12, 90)], lat=LAT + 1)),
    }
    recording, log = stamped(traffic, -9e6)[0], []
    for now in range(START, START + 2300, 5):
        for (feed, ingest), (messages, arrivals) in feeds.items():
            due = messages[(arrivals > now - 5) & (arrivals <= now)]
            if not (ingest == 2 and 600 < now - START < 660):
                log.append((Entry(feed, due, live=True, quiet=not len(due), arrival=now, ingest=ingest), now))
        if now % 100 == 0:
            part, weather = recording[np.abs(traffic["time"] - now - 49.5) < 50], Observation.table(1)
            weather["time"], weather["values"] = now - 9e6, now % 7
            log.append((Entry("files", part, number=recording_id(1), weather=weather), now))
    encoded = [(Numbered(entry.ingest, number, entry).encode(), now) for number, (entry, now) in enumerate(log)]
    return [
        (*decode_entries(data), now)
        for number, (data, now) in enumerate(encoded)
        for _ in range(1 + (number % 50 == 0))
    ]


def rows_of(log, stops=()):
    pictures, made = Pictures(Tally(), FeedStatus()), []
    for place, (numbered, logged) in enumerate(log):
        if place in stops:
            pictures = Pictures(Tally(), FeedStatus(), pictures.freeze()())
        made.append(pictures.take(numbered, logged))
    return joined([rows for rows, _ in made], REPORT), np.concatenate([numbers for _, numbers in made])


@cache
def unbroken():
    rows, numbers = rows_of(troubled_log())
    kinds = {RowKind.APPROACH, RowKind.BEACON, RowKind.INTERFERENCE, RowKind.SILENCE, RowKind.TICK}
    assert kinds <= set(rows["kind"]) and rows["doubtful"][rows["kind"] == RowKind.TICK].any()
    assert (np.diff(numbers) > 0).all() and np.isfinite(rows["weather"]).any()
    return rows, numbers


@settings(max_examples=6, phases=[Phase.generate])
@given(st.sets(st.integers(0, 1900), min_size=1, max_size=6), st.integers(0, 60))
def test_stopping_and_restoring_anywhere_changes_no_row(stops, phase):
    rows, numbers = rows_of(troubled_log(), stops | set(range(phase, 1900, 61)))
    assert rows.tobytes() == unbroken()[0].tobytes() and numbers.tolist() == unbroken()[1].tolist()


@settings(phases=[Phase.generate])
@given(st.lists(st.tuples(st.integers(0, 300), st.integers(1, 300)), min_size=1, max_size=30))
def test_rows_that_are_written_again_in_other_batches_are_read_once(writes):
    (log, numbers), repeats, read, reached = unbroken(), Repeats(), [], 0
    for back, count in writes:
        rows = np.arange(count) + max(0, reached - back)
        reached = max(reached, rows[-1] + 1)
        read += [repeats.new_rows(decode_batch(b.encode())) for b in numbered_batches(log, numbers, rows, 1, 0)]
    assert joined(read, REPORT).tobytes() == log[:reached].tobytes()


def test_rows_are_numbered_alike_by_a_picture_that_starts_later():
    (_, numbers), (_, later) = unbroken(), rows_of(troubled_log()[-40:])
    assert later[-1] >> 20 == numbers[-1] >> 20


def test_two_ships_heard_by_different_ingests_see_each_other():
    ships = collision()
    one = Played({"roof": stamped(ships)})
    two = Played({f"{name}/{mmsi}": stamped(ships[ships["mmsi"] == mmsi]) for name, mmsi in (("roof", A), ("mast", B))})
    assert became_critical(two.output) == became_critical(one.output) == [(A, "collision-risk")]


@pytest.mark.parametrize("name", ["roof", "mast"])
@pytest.mark.parametrize("away", [(0, 0), (500, 1700)], ids=["in step", "with a backlog"])
def test_a_standby_changes_nothing(name, away):
    messages, arrivals = stamped(eventful())
    renamed = messages["time"] > START + 600
    messages["destination"][renamed], messages["destination"][~renamed] = b"OSLO", b"KIEL"
    late = np.where((arrivals > START + away[0]) & (arrivals < START + away[1]), START + away[1], arrivals)
    one, two = (
        Played({"roof/1": (messages, arrivals)}),
        Played({"roof/1": (messages, arrivals), f"{name}/2": (messages, late)}),
    )
    told = ["kind", "mmsi", "time", "known", "destination", "local_count"]
    assert two.log[two.log["mmsi"] > 0][told].tolist() == one.log[one.log["mmsi"] > 0][told].tolist()
    assert two.output.alerts == one.output.alerts and not any(two.status.lost_shares().values())


def test_a_second_transmitter_is_logged_however_late_it_is_heard():
    near, far = sail(A, [(30, 12, 90)], every=10), sail(A, [(5, 12, 90)], lat=LAT + 9)
    played = Played({"roof": stamped(near), "satellite": stamped(far, late_s=1400)})
    assert len(played.fixes(after=-1)) == len(near) + len(far)


def test_a_standby_carries_on_alone_and_tells_a_pending_silence():
    messages, arrivals = stamped(together(fleet(38), sail(A, [(5, 12, 90)], lat=LAT + 0.07)))
    one = Played({"roof/1": (messages, arrivals)})
    first = arrivals < START + 600
    two = Played({"roof/1": (messages[first], arrivals[first]), "roof/2": (messages, arrivals)})
    assert RowKind.SILENCE in one.log["kind"] and two.log.tobytes() == one.log.tobytes()


@pytest.mark.parametrize(("untimed", "dead", "delay_s"), [(True, False, 0.5), (False, False, 3.5), (False, True, 8.5)])
def test_a_beacon_waits_only_a_little_for_another_feed(untimed, dead, delay_s):
    pictures, ship = Pictures(Tally(), FeedStatus()), sail(A, [(1, 9, 0)], every=2)
    for now in np.arange(START, START + 30, 0.5):
        due = beacon(1, start=now)[:1] if now == START + 10.5 else ship[:0]
        log = take(pictures, 1, Entry("roof", due, live=True, quiet=True, untimed=True, arrival=now), now)
        if not (dead and now > START + 10):
            due = ship[ship["time"] == now]
            heard = {"untimed": untimed and len(due) > 0, "quiet": untimed and len(due) > 0}
            log = np.append(log, take(pictures, 2, Entry("mast", due, live=True, arrival=now, **heard), now))
        if RowKind.BEACON in log["kind"]:
            break
    assert 0 <= now - START - 10.5 <= delay_s


def take(pictures, sender, entry, logged=START):
    take.sequence = getattr(take, "sequence", 0) + 1
    return pictures.take(Numbered(sender, take.sequence, entry), logged)[0]


@pytest.mark.parametrize("apart_s", [-3e7, 0, 3e7])
def test_a_recording_neither_blanks_nor_renames_nor_hides_a_live_vessel(apart_s):
    pictures, ship = Pictures(Tally(), FeedStatus()), sail(A, [(5, 12, 90)], name="LIVE")
    ship["kind"][0], ship["name"][1:] = MessageKind.STATIC, b""
    recorded = sail(A, [(20, 12, 90)], name="RECORDED", start=START + apart_s)
    logs = [take(pictures, 1, Entry("roof", ship[:5], live=True, quiet=True, arrival=START + 120))]
    take(pictures, 2, Entry("files", recorded, ended=True, number=recording_id(1)))
    logs += [take(pictures, 1, Entry("roof", ship[5:], live=True, quiet=True, arrival=START + 270))]
    log = joined(logs, REPORT)
    assert log[log["kind"] == RowKind.POSITION][["name", "time"]].tolist() == [
        (b"LIVE", time) for time in ship["time"][1:]
    ]


def test_recordings_that_are_abandoned_or_too_many_are_ended():
    pictures, engine = Pictures(tally := Tally(), FeedStatus()), Engine(None, rules())
    for number in range(1, MOST_RECORDINGS + 2):
        engine.process(
            take(pictures, number, Entry("files", sail(A + number, [(2, 9, 0)]), number=recording_id(number)))
        )
    assert (engine.active_tracks, tally.cut["recordings"]) == (MOST_RECORDINGS, 1)
    log = take(pictures, 1000, Entry("roof", live=True, arrival=START + 7 * 3600), START + 7 * 3600)
    assert log["kind"].tolist() == [RowKind.END] * MOST_RECORDINGS


def test_damaged_or_impossible_entries_and_a_newer_picture_are_refused():
    ship = sail(A, [(2, 9, 0)])
    data = Numbered(1, 1, Entry("roof", ship)).encode()
    ship["lat"][1] = 1e9
    for bad in (b"", data[:-3], data[:60] + b"?" + data[61:], Numbered(1, 1, Entry("roof", ship)).encode()):
        with pytest.raises(UnreadableBatch):
            list(decode_entries(bad))
    assert next(decode_entries(bad + data)).entry.feed == "roof"
    with pytest.raises(WakelineError, match="needs a newer Wakeline"):
        Pictures(Tally(), FeedStatus(), b"\2\0" + Pictures(Tally(), FeedStatus()).freeze()()[2:])


class Earlier(Record):
    time: f8
    mmsi: u4


class Later(Record):
    speed: f8 = 7.0
    mmsi: u4


@dataclass
class Before:
    rows: Annotated[Table, Earlier]
    fixes: dict[int, tuple[int, float]]
    gone: str = ""


@dataclass
class After:
    fixes: dict[int, tuple[int, float]]
    rows: Annotated[Table, Later]
    new: set[int] = field(default_factory=set)


@pytest.mark.parametrize("count", [3, 3000])
def test_state_is_read_by_field_name(count):
    fixes = {(1 << 62) + key: (key - 1, key / 7) for key in range(count)}
    after = unpack(After, pack(Before(np.array([(1.0, A)], Earlier.dtype), fixes)))
    assert (after.rows.tolist(), after.new) == ([(7.0, A)], set())
    assert json.dumps(after.fixes) == json.dumps(fixes)
