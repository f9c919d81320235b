import os

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests import traffic
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.kafka.spool import Spool, SpoolFolder
from wakeline.producers.messages import Chunk, MessageKind, Tally, blank_messages
from wakeline.producers.sequencing.entries import Entry, Numbered
from wakeline.producers.sequencing.journal import Journal
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.stream.log.records import REPORT, RowKind


def live(messages, cuts=(), tally=None):
    sequencer = Sequencer(tally or Tally())
    chunks = [Chunk("feed", part, live=True) for part in np.split(messages, sorted(cuts))]
    return joined(
        [*map(sequencer.push, chunks), sequencer.push(Chunk("feed", messages[:0], live=True, ended=True))], REPORT
    )


BUSY = traffic.together(
    *(traffic.sail(219000001 + n, [(5, 10, 40 * n)], start=traffic.START + n % 2, every=2) for n in range(4))
)


@given(st.randoms(), st.lists(st.integers(0, len(BUSY)), max_size=6))
def test_a_little_disorder_is_undone_however_the_feed_is_cut(random, cuts):
    arrivals = BUSY["time"] + [random.uniform(0, 2.9) for _ in BUSY]
    assert live(BUSY[np.argsort(arrivals)], cuts).tobytes() == live(BUSY).tobytes()


@given(st.lists(st.integers(0, len(BUSY)), max_size=6), st.sampled_from([0, 1, 300]), st.sampled_from([600, 10**8]))
def test_one_wild_time_moves_no_clock(cuts, row, error):
    messages, tally = BUSY.copy(), Tally()
    messages["time"][row] += error
    log = live(messages, cuts, tally)
    assert log["known"].max() == BUSY["time"].max()
    assert (np.count_nonzero(log["kind"] == RowKind.POSITION), tally.dropped["wild time"]) == (len(BUSY) - 1, 1)


def test_the_clock_follows_a_real_gap_and_a_very_late_report_keeps_its_own_time():
    later = traffic.sail(219000009, [(2, 10, 0)], start=traffic.START + 7200)
    log = live(np.concatenate([BUSY[:-1], later, BUSY[-1:]]))
    (late,) = log[(log["time"] < log["known"])]
    assert (late["mmsi"], late["time"]) == BUSY[["mmsi", "time"]][-1].tolist()
    assert log["time"][log["kind"] == RowKind.TICK][-1] == later["time"][-1]
    assert log["kind"][-1] == RowKind.END


@given(st.sampled_from([(0.1, 20), (56, 179.999), (-78, -60), (89.5, 0)]), st.integers(0, 99))
def test_neighbours_are_those_that_a_plain_search_finds(centre, seed):
    random, messages = np.random.default_rng(seed), blank_messages(80)
    north, east = random.uniform(-4000, 4000, (2, 80))
    messages["mmsi"], messages["time"], messages["sog"] = 219000001 + np.arange(80), traffic.START + np.arange(80), 0
    messages["lat"] = centre[0] + north / traffic.METRES
    messages["lon"] = (centre[1] + east / traffic.METRES / np.cos(np.radians(centre[0])) + 180) % 360 - 180
    log = traffic.log_of(messages)
    for row, report in enumerate(log[log["kind"] == RowKind.POSITION]):
        others = messages[:row]
        across = ((others["lon"] - report["lon"] + 180) % 360 - 180) * np.cos(np.radians(report["lat"]))
        ranges = np.hypot(across, others["lat"] - report["lat"]) * traffic.METRES
        assert (report["close_count"], report["local_count"]) == ((ranges <= 500).sum(), (ranges <= 2000).sum())
        assert report["nearest"]["mmsi"] == (others["mmsi"][ranges.argmin()] if report["local_count"] else 0)


def test_particulars_come_in_parts_and_are_never_blanked():
    messages = traffic.sail(219000001, [(2, 10, 0)])
    messages["kind"][:2] = MessageKind.STATIC
    messages["name"][1:], messages["ship_type"][[0, 2, 3]], messages["length"][[0, 2, 3]] = b"", 0, 0
    log = traffic.log_of(messages)
    assert log[log["kind"] == RowKind.POSITION][["name", "ship_type", "length"]].tolist() == [(b"SHIP 1", 70, 180)] * 2


def test_identity_is_stamped_on_every_position_and_outlasts_a_restart():
    messages, identity = traffic.sail(219000001, [(2, 10, 0)]), ["imo", "call_sign", "draught", "destination"]
    messages[identity][0], messages["draught"][2] = (9074729, b"OXAB2", 7.5, b"OSLO"), 9
    first, second = Sequencer(Tally()), Sequencer(Tally())
    before = first.push(Chunk("files", messages[:2]))
    second.restore(first.snapshot())
    log = np.concatenate([before, second.push(Chunk("files", messages[2:]))])
    stamped = log[log["kind"] == RowKind.POSITION][identity].tolist()
    assert stamped == [(9074729, b"OXAB2", draught, b"OSLO") for draught in (7.5, 7.5, 9, 9)]


def test_established_vessels_past_the_limit_are_refused_until_others_are_forgotten():
    messages, tally = blank_messages(9000), Tally()
    number = np.arange(9000) // 3
    messages["mmsi"], messages["lat"], messages["lon"] = 219000001 + number, np.linspace(1, 60, 9000), 5
    messages["time"] = traffic.START + number // 2500 * 2 * 86400
    log = Sequencer(tally, max_vessels=2048).push(Chunk("files", messages))
    assert len(np.unique(log["mmsi"][log["kind"] == RowKind.POSITION])) == 2048 + 500
    assert tally.dropped["too many vessels"] == 3 * (2500 - 2048)


def test_the_spool_is_bounded_and_keeps_its_order_and_its_name_over_a_crash(tmp_path):
    spool, records = Spool(tmp_path / "spool", 5500), [bytes([number]) * 1000 for number in range(8)]
    assert list(map(spool.add, records)) == [True] * 5 + [False] * 3
    spool.remove(spool.oldest(0, 2500))
    spool.close()
    again = Spool(tmp_path / "spool", 5500)
    assert [data for _, data in again.oldest(0, 9000)] == records[2:5]
    assert (again.bytes, again.ingest) == (3000, spool.ingest)


def test_what_the_disk_has_no_room_for_follows_from_memory(tmp_path):
    spool, records = Spool(tmp_path / "spool", 1 << 20), [bytes([number]) * 9000 for number in range(5)]
    spool.add(records[0])
    spool._db.execute("PRAGMA max_page_count = 1")
    assert all(map(spool.add, records[1:3])) and spool.is_disk_failing and not spool.is_durable
    spool._db.execute("PRAGMA max_page_count = 1000")
    spool.add(records[3])
    assert [data for _, data in spool.oldest(0, 1 << 20)] == records[:4]
    spool.remove(spool.oldest(0, 1 << 20))
    assert spool.add(records[4]) and spool.is_durable and not spool.is_disk_failing and spool.bytes == 9000


def test_a_journal_that_was_cut_short_gives_its_whole_entries(tmp_path):
    journal = Journal(tmp_path / "entries")
    for number in range(3):
        journal.add(Numbered(0, number, Entry("roof", BUSY[number:][:1], live=True)))
    os.truncate(tmp_path / "entries", (tmp_path / "entries").stat().st_size - 5)
    left = [entry.messages for _, _, entry in Journal(tmp_path / "entries").left()]
    assert np.concatenate(left).tobytes() == BUSY[:2].tobytes()


def test_the_spools_left_are_those_of_the_cluster_that_no_ingest_holds(tmp_path, caplog):
    def spool_of(prefix, name):
        spool = Spool(SpoolFolder(tmp_path, prefix, [name]).own, 1000)
        spool.add(name.encode())
        return spool

    running, folder = spool_of("sea", "running"), SpoolFolder(tmp_path, "sea", ["own"])
    for prefix, name in (("sea", "own"), ("sea", "stopped"), ("sea-trial", "elsewhere")):
        spool_of(prefix, name).close()
    (tmp_path / "spool-sea-00000000.sqlite").write_bytes(b"damaged" * 100)
    assert [spool.oldest(0, 100)[0][1] for _, spool in folder.left()] == [b"stopped"]
    running.close()
    assert {spool.oldest(0, 100)[0][1] for _, spool in folder.left()} == {b"stopped", b"running"}
    assert caplog.text.count("is not sent") == 1
