"""Nothing that a live feed sends may cost it the lines that follow."""

import json
import socket
import time
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from deploy.services import free_port
from tests import traffic
from tests.processes import until
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.live.listening import LiveFeed
from wakeline.producers.messages import MESSAGE, Tally, informative
from wakeline.producers.reading import ReadOptions

SHIP, BEACON = 219000001, 970000001
STAMPED = list(to_nmea(traffic.sail(SHIP, [(2, 10, 45)])))[-1].strip()
SENTENCE = STAMPED.rpartition("\\")[2]


def record(mmsi=BEACON, **fields):
    return json.dumps({"mmsi": mmsi, "lat": 56.1, "lon": 11.25, "sog": 0.4, "status": 14} | fields)


def opened(address, tally=None, follow=False):
    return closing(LiveFeed("feed", urlsplit(address), ReadOptions(), tally or Tally(), follow))


@pytest.fixture
def hear(receiver):
    """Each text is read by itself, as when a feed is slow."""

    def hear(*texts, tally=None):
        tables, tally = [], tally or Tally()
        with opened(receiver[1], tally) as feed:
            with receiver[0].accept()[0] as line:
                for text in texts:
                    line.sendall(text.encode() + b"\n")
                    time.sleep(0.03)
            until(lambda: tables.append(feed.poll().messages) or feed.ended)
        return informative(joined(tables, MESSAGE))

    return hear


@pytest.mark.parametrize("first", [["test"], ["test", "demo", "probe"], [-5], [1.5], [True], [10**12]])
def test_a_false_mmsi_takes_no_later_vessels_own(hear, first):
    found = hear(*map(record, first), record(), record(SHIP))
    assert found[["mmsi", "name"]].tolist()[-2:] == [(BEACON, b""), (SHIP, b"")]


def test_a_feed_of_other_ids_still_gets_stand_ins_and_one_of_mmsis_none(hear):
    first, second, again = hear(record("a3f"), record("b77"), record("a3f"))["mmsi"]
    assert first == again != second
    assert hear(record(SHIP), record(), record("test"))["mmsi"].tolist() == [SHIP, BEACON]


@pytest.mark.parametrize("junk", [0, 7, "now"])
def test_a_first_record_without_a_time_costs_the_later_ones_none(hear, junk):
    found = hear(record(time=junk), *[record(time=traffic.START)] * 4)
    assert found["time"][-1] == traffic.START


@pytest.mark.parametrize(
    "greeting",
    ['{"status":"connected"}', '{"status":', '{\n  "status": "connected"\n}', "Welcome {guest}, 04/03/2024 10:00", "["],
)
@pytest.mark.parametrize("lines", [(SENTENCE, record()), (record(), SENTENCE)])
def test_a_greeting_costs_neither_format(hear, greeting, lines):
    assert sorted(hear(greeting, *lines)["mmsi"]) == [SHIP, BEACON]


def test_a_greeting_without_a_line_end_costs_no_sentence(hear):
    assert hear('{"status":"connected"}' + SENTENCE)["mmsi"].tolist() == [SHIP]


@pytest.mark.parametrize("indent", [0, 2])
def test_a_record_over_several_lines_is_read_after_one_that_was_cut(hear, indent):
    lines = json.dumps({"mmsi": SHIP, "positions": [{"lat": 56, "lon": 11}] * 2}, indent=indent).splitlines()
    assert hear(*lines[:2], *lines)["mmsi"].tolist() == [SHIP, SHIP]


def test_a_date_that_reads_two_ways_is_todays_or_else_costs_only_its_line(hear, monkeypatch):
    assert hear(f"04/03/2024 10:00:00 {SENTENCE}", SENTENCE, tally=(tally := Tally()))["mmsi"].tolist() == [SHIP]
    assert +tally.dropped == {"doubtful date": 1} and "--date-order" in "".join(tally.warnings)
    monkeypatch.setattr(time, "time", lambda: traffic.START)
    assert hear(f"03/04/2024 10:00:00 {SENTENCE}")["time"].tolist() == [traffic.START]


@pytest.mark.parametrize("hosts", [("127.0.0.1", "127.0.0.1"), ("127.0.0.1", "127.0.0.2")])
@pytest.mark.parametrize("texts", [(SENTENCE, record()), (f"[{record()}]", SENTENCE)])
def test_json_and_nmea_senders_share_a_port(hosts, texts):
    port, heard = free_port(), {}

    def both_heard():
        for host, text in zip(hosts, texts, strict=True):
            with socket.socket(type=socket.SOCK_DGRAM) as sender:
                sender.bind((host, 0))
                sender.sendto(text.encode(), ("127.0.0.1", port))
        heard.update(feed.poll().messages[["mmsi", "receiver"]].tolist())
        return heard.keys() == {SHIP, BEACON}

    with opened(f"udp://127.0.0.1:{port}", follow=True) as feed:
        until(both_heard, 20)
    assert all(heard.values()) and len(set(heard.values())) == len(set(hosts))


MONSTERS = {
    "braces": "{" * 100_000,
    "nested objects": '{"a":' * 200_000,
    "nested lists": '{"a":[' * 160_000,
    "nested and closed": '{"a":' * 160_000 + "1" + "}" * 160_000,
    "faults": '{"a"x' * 200_000,
}


@pytest.mark.parametrize("monster", MONSTERS)
def test_a_monstrous_line_is_given_up_as_one_fault(hear, read, monster):
    """It was slow because each of its braces was tried, and counted, in turn."""
    live, filed = Tally(), Tally()
    assert hear(record(SHIP), MONSTERS[monster], record(), tally=live)["mmsi"].tolist() == [SHIP, BEACON]
    lines = record(SHIP, time=traffic.START), MONSTERS[monster], record(time=traffic.START)
    assert read("\n".join(lines), filed)["mmsi"].tolist() == [SHIP, BEACON]
    assert live.dropped.total() == filed.dropped.total() == 1


def test_a_line_of_endless_new_keys_is_not_all_studied(hear):
    listed = ",".join(record(SHIP, **{f"time{number}": 1}) for number in range(5000))
    assert hear(f"[{listed}]", record(), tally=(tally := Tally()))["mmsi"][-1] == BEACON
    assert tally.dropped["too many keys"] > 4000
