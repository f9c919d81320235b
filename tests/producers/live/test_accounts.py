"""Every line of a live feed is accounted for, and a feed is called lost only when most of it is."""

import json
import time
from collections import Counter
from contextlib import closing
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyais import encode_dict

from tests import traffic
from tests.processes import until
from tests.producers.formats.test_nmea import summed
from wakeline.base.toolkit.arrays import joined
from wakeline.producers import losses
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.live.decoding import LiveDecoder
from wakeline.producers.live.listening import LiveFeed
from wakeline.producers.messages import MESSAGE, Tally
from wakeline.producers.reading import ReadOptions

PLACE = {"mmsi": 219000001, "lat": 56.1, "lon": 11.25}


def sentences(**fields):
    return "\n".join(encode_dict(PLACE | fields, sentence_type="VDM"))


FIX, STATIC, STATION = sentences(type=1), sentences(type=5, shipname="ARUNA"), sentences(type=4, mmsi=2190001)
BINARY, GPS = sentences(type=8, data=b"x"), "$" + summed("GPGGA,100000,5606.0,N,01115.0,E,1,08,0.9,5,M,40,M,,")
SKY = json.dumps({"class": "SKY", "satellites": [{"PRN": 3, "el": 20, "az": 61, "ss": 31}] * 9})
# Each text, and what becomes of its sentences and records.
FATES = {
    FIX: ["message"],
    FIX + FIX: ["message", "message"],
    STATION: ["message"],
    STATIC: ["part", "message"],
    STATIC.splitlines()[0].replace("VDM,2", "VDM,3"): ["bad checksum"],
    "!" + summed("AIVDM,3,2,7,B,000000,0"): ["lone fragment"],
    "\\" + summed("c:1709546400") + "\\": ["part"],
    BINARY: ["unused message type"],
    GPS: ["other NMEA"],
    sentences(type=1, lat=91, lon=181): ["no position"],
    sentences(type=1, mmsi=0): ["no MMSI"],
    FIX[:30]: ["bad checksum"],
    "Welcome": ["not NMEA"],
    "{" * 5000: ["line too long"],
    json.dumps(PLACE): ["message"],
    json.dumps(PLACE, indent=2): ["message"],
    json.dumps([PLACE, PLACE], indent=1): ["message", "message"],
    json.dumps({"data": [PLACE, PLACE | {"lat": "x"}]}): ["message", "no position"],
    json.dumps({"nmea": STATIC.splitlines()}): ["part", "message"],
    json.dumps(PLACE | {"mmsi": 0}): ["no MMSI"],
    json.dumps({"schiff": 219000001, "breite": 56.1, "laenge": 11.25, "fahrt": 3}): ["no MMSI"],
    json.dumps(PLACE | {"source": "/wakeline"}): ["our own event"],
    '{"status":"connected"}': ["not AIS"],
    '{"1":[]}': ["not AIS"],
    '{"mmsi": 2190': ["malformed"],
    '{"mmsi": 2190,,}': ["malformed"],
}


def fates(reads):
    decoder = LiveDecoder("feed", ReadOptions(), tally := Tally(muted=True))
    tables = [decoder.decode(data, traffic.START, sender) for sender, data in reads]
    messages = joined([*tables, decoder.flush(traffic.START)], MESSAGE)
    decoder.close()
    found = tally.dropped + Counter(message=int((~messages["no_fix"]).sum()), part=tally.parts)
    assert found.total() == tally.read["feed"] and tally.parts >= 0
    return found


@st.composite
def reads_of(draw, texts):
    """Each sender's lines, cut anywhere and mixed with the others'."""
    senders, pieces = draw(st.lists(st.lists(texts, max_size=8), min_size=1, max_size=3)), []
    for own in senders:
        data = draw(st.sampled_from(["\n", "\r\n"])).join(own).encode(errors="replace")
        cuts = sorted(draw(st.lists(st.integers(0, len(data)), max_size=5)))
        pieces.append([data[start:end] for start, end in pairwise([0, *cuts, len(data)])])
    turns = draw(st.permutations([sender for sender, own in enumerate(pieces) for _ in own]))
    return [text for own in senders for text in own], [(sender + 1, pieces[sender].pop(0)) for sender in turns]


@settings(max_examples=100)
@given(reads_of(st.sampled_from(list(FATES))))
def test_each_line_has_its_own_fate_whatever_is_sent_around_it(sent):
    texts, reads = sent
    assert fates(reads) == Counter(fate for text in texts for fate in FATES[text])


DAMAGED = st.builds(
    lambda text, at, rubbish, rest: text[: at % len(text)] + rubbish + text[at % len(text) :] * rest,
    st.sampled_from([text for text in FATES if "219000001" not in text or "\n" not in text]),
    st.integers(0, 500),
    st.text('{}[]",:!$\\*\n 0aé', max_size=4),
    st.booleans(),
)
LAST = sentences(type=1, mmsi=970000001)


@settings(max_examples=100)
@given(reads_of(DAMAGED))
def test_the_counts_add_up_for_damaged_lines_and_the_next_good_one_is_read(sent):
    assert fates([*sent[1], (1, f"\n{LAST}\n".encode())])["message"] == fates(sent[1])["message"] + 1


@pytest.fixture
def losing(receiver):
    def losing(lines):
        status = FeedStatus()
        with closing(LiveFeed("roof", urlsplit(receiver[1]), ReadOptions(), Tally(), False, status)) as feed:
            with receiver[0].accept()[0] as line:
                line.sendall("".join(f"{text}\n" * count for text, count in lines.items()).encode())
            until(lambda: feed.poll().ended)
        return status.as_json()[0].get("losing")

    return losing


@pytest.mark.parametrize("most", [FIX, STATIC, STATION, BINARY, GPS, SKY, '{"alive":true}'])
def test_a_healthy_feed_may_be_mostly_other_things_than_new_fixes(losing, most):
    assert not losing({LAST: 25, "noise": 22, most: 1000})


def test_a_long_greeting_on_a_quiet_feed_is_no_loss(losing):
    assert not losing({"Welcome": 15, FIX: 1})


@pytest.mark.parametrize(
    ("most", "reason"),
    [
        (FIX[:-1] + "x", "bad checksum"),
        ("219000001;56.1;11.25", "not NMEA"),
        (json.dumps({"mmsi": 219000001, "breite": 56.1, "laenge": 11.25, "sog": 3}), "no position"),
        (json.dumps({"schiff": 219000001, "lat": 56.1, "lon": 11.25, "sog": 3}), "no MMSI"),
    ],
)
def test_a_feed_that_is_mostly_unreadable_says_why(losing, most, reason):
    assert losing({FIX: 20, GPS: 500, most: 80}) == {"share": 0.8, "reason": reason}


def test_lost_fixes_show_however_many_lines_were_read_well_and_are_forgotten_in_time(monkeypatch):
    status, now = FeedStatus(), time.monotonic()
    status.note_lines("roof", 1000, {})
    status.note_fixes("roof", 10, {"late": 80, "wild time": 10})
    assert status.as_json()[0]["losing"] == {"share": 0.9, "reason": "late"}
    monkeypatch.setattr(time, "monotonic", lambda: now + losses.WINDOW_S + 10)
    assert status.lost_shares() == {"roof": 0}
