"""Safety texts and aids to navigation, as they are read."""

import json

import pytest

from tests.producers.formats.test_nmea import sentences
from tests.traffic import START
from wakeline.api.results import message_frame
from wakeline.producers.formats.json_lines import JsonLines
from wakeline.producers.formats.safety_texts import meaning_of
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sources import read_in_order, read_sorted
from wakeline.stream.log.records import RowKind
from wakeline.stream.log.texts import text_in

SHIP, BUOY = 219000001, 992191001
MEANINGS = {
    RowKind.MAYDAY: """MAYDAY|mayday mayday mayday|MAYDAYMAYDAY SINKING|MAY DAY, FIRE|SOS|SINKING, MAYDAY
        |MAYDAY MAYDAY OVER
        |MAYDAY THIS IS NOT A TEST|MAYDAY. NO DRILL. FIRE|MAYDAY THIS ISN'T A DRILL OR EXERCISE|MAYDAY DO NOT CANCEL
        |MAYDAY SINKING PLEASE ACKNOWLEDGE|MAYDAY PLS RELAY|MAYDAY ACKNOWLEDGE|MAYDAY RECEIVED HULL DAMAGE
        |MAYDAY DRILL SHIP ARUNA ON FIRE|MAYDAY MAN OVERBOARD DURING LIFEBOAT DRILL|MAYDAY REQUEST YOUR ASSISTANCE
        |MAYDAY SINKING 2 NM FROM YOUR POSITION|CANCEL PAN PAN, MAYDAY SINKING|MAYDAY NO ANSWER RECEIVED
        |MAYDAY MAN INJURED BY ACCIDENT|MAYDAY CONTESTER AGROUND|MAYDAY NO DISTRESS FLARES LEFT|MAYDAY DO YOU COPY""",
    RowKind.CANCELLATION: """CANCEL MAYDAY|MAYDAY CANCELLED|ALL STATIONS CANCEL MY DISTRESS ALERT OF 1004 UTC
        |FALSE ALARM
        |MAYDAY SENT IN ERROR|PLEASE DISREGARD MY MAYDAY|MAYDAY WAS A MISTAKE|MAYDAY ALL STATIONS SEELONCE FEENEE""",
    RowKind.REMARK: """MAYDAY RELAY MAYDAY RELAY YACHT SINKING|MAYDAY-RELAY|RELAYING MAYDAY FROM ARUNA
        |MAYDAY RELAY CANCELLED
        |MAYDAY ARUNA THIS IS BALTIC RECEIVED MAYDAY|MAYDAY RECEIVED|RCVD YR MAYDAY|MAYDAY ACK|MAYDAY ACKNOWLEDGED
        |MAYDAY ARUNA THIS IS BALTIC PROCEEDING TO YOUR POSITION|DID YOU SEND A MAYDAY?|SEELONCE MAYDAY
        |TEST MAYDAY|MAYDAY TEST|EXERCISE EXERCISE MAYDAY|MAYDAY, THIS IS A DRILL|PAN PAN, THIS IS NOT A MAYDAY
        |SECURITE MAYDAY OPERATION OFF SKAGEN|HAPPY MAY DAY|PILOT CANCELLED|PAN PAN ENGINE FAILURE|TEST|""",
}


@pytest.mark.parametrize("meaning", MEANINGS)
def test_only_a_vessels_own_call_is_a_mayday(meaning):
    texts = [text.strip() for text in MEANINGS[meaning].split("|")]
    assert {text: meaning_of(text) for text in texts} == dict.fromkeys(texts, meaning)


def log(*messages):
    return "\n".join(f"{START} {line}" for fields in messages for line in sentences(**fields))


def printed(messages, *keys):
    return [tuple(map(json.loads(line).get, keys)) for line in bytes(JsonLines().of(messages)).splitlines()]


WHOLE = "MAYDAY MAYDAY MAYDAY THIS IS ARUNA, OXAB2, AT 56-06N 011-15E. FIRE IN THE ENGINE ROOM (5 ON BOARD)!"
TEXTS = [
    ({"type": 14, "mmsi": SHIP, "text": WHOLE}, ("mayday", WHOLE)),
    ({"type": 12, "mmsi": SHIP, "dest_mmsi": 2190001, "text": "CANCEL MAYDAY"}, ("cancellation", "CANCEL MAYDAY")),
    ({"type": 12, "mmsi": SHIP, "dest_mmsi": SHIP + 1, "text": "PORT TO PORT?"}, ("text", "PORT TO PORT?")),
    ({"type": 14, "mmsi": SHIP, "text": f"{WHOLE} THIS IS A DRILL"}, ("text", f"{WHOLE[:97]}...")),
    ({"type": 14, "mmsi": 2190001, "text": "MAYDAY ARUNA"}, ("text", "MAYDAY ARUNA")),
]
FORMS = {
    "NMEA": lambda sent: log(*sent),
    "gpsd": lambda sent: "\n".join(json.dumps({"class": "AIS", "rxuxtime": START} | each) for each in sent),
    "a table": lambda sent: (
        "MMSI,Message_ID,Time,Latitude,Longitude,Safety_text\n"
        + "".join(f'{each["mmsi"]},{each["type"]},{START},56,11,"{each["text"]}"\n' for each in sent)
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_text_is_judged_whole_and_printed(read, form):
    sent, wanted = zip(*TEXTS, strict=True)
    found = read(FORMS[form](sent))
    assert printed(found, "kind", "text", "lat") == [(*each, None) for each in wanted]
    assert printed(read(bytes(JsonLines().of(found[:3]))), "kind", "text") == list(wanted[:3])
    frame = message_frame(found)
    assert frame["text"].tolist() == [text for _, text in wanted] and frame["name"].isna().all()


def test_a_beacons_text_says_whether_it_is_active(read):
    texts = {"MOB ACTIVE": True, "MAYDAY": True, "MOB TEST": False, "EPIRB INACTIVE": False}
    found = read(log(*({"type": 14, "mmsi": 972000001, "text": text} for text in texts)))
    assert printed(found, "kind", "name", "active") == [("beacon", *each) for each in texts.items()]


def test_a_list_of_vessels_does_not_write_into_a_text(tmp_path):
    (tmp_path / "log").write_text(log({"type": 14, "mmsi": SHIP, "text": "MAYDAY"}))
    (tmp_path / "list").write_text(f"mmsi,name,callsign,destination\n{SHIP},ARUNA,OXAB2,KIEL\n")
    ((found,),) = read_sorted([str(tmp_path)], ReadOptions(), Tally())
    assert text_in(*found[["name", "call_sign", "destination"]].item()) == "MAYDAY"


AID = {"mmsi": BUOY, "lat": 56.1, "lon": -11.25, "aid_type": 24}
OF_AIDS = ("kind", "lat", "lon", "name", "aid_type", "virtual", "off_position")


@pytest.mark.parametrize(
    ("fields", "wanted"),
    [
        ({"type": 21, "name": "NO 6", "off_position": True}, ("NO 6", 24, False, True)),
        ({"type": 21, "name": "NO 6", "off_position": True, "second": 61}, ("NO 6", 24, False, False)),
        ({"type": 21, "name": "PIER", "off_position": True, "aid_type": 13}, ("PIER", 13, False, False)),
        (
            {"type": 21, "name": "A" * 20, "name_ext": " WEST", "virtual_aid": True},
            ("A" * 20 + " WEST", 24, True, False),
        ),
        ({"type": 28, "station_status": 6}, (None, 24, False, True)),
        ({"type": 28, "station_status": 2, "station_type": 4, "aid_type": 39}, (None, 39, True, False)),
    ],
)
def test_an_aid_to_navigation(read, fields, wanted):
    found = read(log(AID | fields))
    assert printed(found, *OF_AIDS) == [("aid", 56.1, -11.25, *wanted)]
    assert printed(read(bytes(JsonLines().of(found))), *OF_AIDS) == printed(found, *OF_AIDS)
    frame = message_frame(found)
    assert tuple(frame[["aid_type", "virtual", "off_position"]].iloc[0]) == wanted[1:]
    assert printed(next(read_in_order([frame], ReadOptions(), Tally())), *OF_AIDS) == printed(found, *OF_AIDS)


def test_aisstreams_aids_and_texts(read):
    aid = {"MessageID": 21, "UserID": BUOY, "Latitude": 56.1, "Longitude": -11.25, "Type": 30, "Name": "NO 6"}
    bodies = {
        "AidsToNavigationReport": aid | {"OffPosition": True, "VirtualAtoN": False, "Timestamp": 7},
        "SafetyBroadcastMessage": {"MessageID": 14, "UserID": SHIP, "Text": "MAYDAY"},
    }
    lines = [json.dumps({"MessageType": "SubscriptionConfirmation", "Message": {}})]
    lines += [json.dumps({"Message": {name: body}}) for name, body in bodies.items()]
    found = read("\n".join(lines), tally := Tally())
    assert printed(found[:1], *OF_AIDS) == [("aid", 56.1, -11.25, "NO 6", 30, False, True)]
    assert printed(found[1:], "kind", "text") == [("mayday", "MAYDAY")] and +tally.dropped == {"not AIS": 1}
