"""Against a stand-in for the server. `check_signalk.py` has the real one."""

import json
import math
import threading
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest
from websockets.sync.server import serve

from tests import traffic
from tests.processes import until
from wakeline.base.errors import WakelineError
from wakeline.base.text import iso_time
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.live.listening import LiveFeed
from wakeline.producers.messages import MESSAGE, MessageKind, Tally
from wakeline.producers.reading import ReadOptions
from wakeline.stream.log.records import RowKind

PLACE = {"navigation.position": {"latitude": -33.5, "longitude": 179.25}}
MOTION = {"navigation.speedOverGround": 5.144, "navigation.courseOverGroundTrue": math.pi / 2}


def delta(mmsi, values, group="vessels"):
    values = [{"path": path, "value": value} for path, value in values.items()]
    update = {"timestamp": iso_time(traffic.START + 0.25), "values": values}
    return json.dumps({"context": f"{group}.urn:mrn:imo:mmsi:{mmsi}", "updates": [update]})


@contextmanager
def signalk(texts, token):
    def admit(connection, request):
        if request.path == "/signalk/v1/api/self":
            return connection.respond(401, "")
        if request.path != "/signalk/v1/stream?subscribe=all&sendCachedValues=false":
            return connection.respond(404, "")
        if request.headers.get("Authorization") not in (None, f"Bearer {token}"):
            return connection.respond(401, "")

    def talk(connection):
        if "Authorization" not in connection.request.headers:  # as the real one, it is silent
            return
        for text in (json.dumps({"name": "signalk-server", "self": "vessels.urn:mrn:imo:mmsi:219000009"}), *texts):
            connection.send(text)

    with serve(talk, "127.0.0.1", 0, process_request=admit) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.socket.getsockname()[1]}"


def read(url, tally):
    tables = []
    with closing(LiveFeed("boat", urlsplit(url), ReadOptions(), tally, follow=False)) as feed:
        until(lambda: tables.append(feed.poll().messages) or feed.ended)
    return joined(tables, MESSAGE)


@pytest.mark.parametrize("url", ["signalk://{}", "ws://{}/signalk/v1/stream?subscribe=self"])
def test_each_update_is_one_message_in_our_units(url, monkeypatch):
    monkeypatch.setenv("SIGNALK_TOKEN", "a-token")
    particulars = {
        "": {"name": "ARUNA", "communication": {"callsignVhf": "OZ12"}, "registrations": {"imo": "IMO 9074729"}},
        **{"design.aisShipType": {"id": 80}, "design.length": {"overall": 190}, "design.draft": {"current": 6.8}},
        **{"design.beam": 30, "sensors.ais.fromBow": 160, "sensors.ais.fromCenter": -5, "sensors.ais.class": "A"},
    }  # fmt: skip
    texts = [
        delta(219000001, PLACE | MOTION | {"navigation.headingTrue": math.pi, "navigation.state": "aground"}),
        delta(219000001, particulars),
        delta(970000001, PLACE | {"navigation.state": "ais-sart", "navigation.speedOverGround": None}),
        delta(992190001, PLACE, "atons"),
        *(delta(219000009, MOTION), delta(219000009, {"environment.depth.belowKeel": 4}), delta(219000009, PLACE)),
        *(delta(219000001, PLACE | {"navigation.speedOverGround": "fast"}), "[1", '{"updates": [1], "context": 2}'),
    ]
    with signalk(texts, "a-token") as address:
        fix, static, beacon, aid, own = read(url.format(address), tally := Tally())
    assert fix[["kind", "mmsi", "time", "lat", "lon", "sog", "cog", "heading", "status"]].tolist() == (
        *(RowKind.POSITION, 219000001, traffic.START + 0.25, -33.5, 179.25, 10, 90, 180, 6),
    )
    assert static[["kind", "name", "call_sign", "imo", "ship_type", "length", "width", "bow", "port"]].tolist() == (
        *(MessageKind.STATIC, b"ARUNA", b"OZ12", 9074729, 80, 190, 30, 160, 10),
    )
    assert (static["draught"], beacon["kind"], beacon["status"], aid["kind"]) == (
        pytest.approx(6.8),
        RowKind.BEACON,
        14,
        RowKind.AID,
    )
    assert own[["mmsi", "lat", "sog", "cog"]].tolist() == (219000009, -33.5, 10, 90)
    assert +tally.dropped == {"not AIS": 2, "malformed": 3}


@pytest.mark.parametrize("token", ["", "another"])
def test_a_missing_or_wrong_token_is_named(monkeypatch, token):
    monkeypatch.setenv("SIGNALK_TOKEN", token)
    with signalk([], "a-token") as address, pytest.raises(WakelineError, match="SIGNALK_TOKEN"):
        read(f"signalk://{address}", Tally())
