"""NMEA gives the same messages through a real Signal K server as when it is read directly.

No part of `make test`. It needs Node.js:
    npm install --prefix DIR signalk-server
    SIGNALK_SERVER=DIR/node_modules/.bin/signalk-server .venv/bin/pytest tests/producers/live/check_signalk.py
"""

import json
import os
import socket
import subprocess
from contextlib import closing
from urllib.parse import urlsplit

import httpx
import numpy as np
import pytest
from pyais import encode_dict

from tests import traffic
from tests.processes import until
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.live.listening import LiveFeed
from wakeline.producers.messages import MESSAGE, Tally
from wakeline.producers.reading import ReadOptions

# All but the two that are needed, since some listen on every address or call out.
_OFF = "applicationData appstore logfiles mfd_webapp nmea-tcp playground plugins providers tcp wasm webapps"
_LOGIN = {"username": "watch", "password": "a long password"}
_FIX = {"lat": -33.51234, "lon": 179.25678, "speed": 12.3, "course": 271.4, "heading": 270}
_SIZE = {"to_bow": 160, "to_stern": 30, "to_port": 10, "to_starboard": 20}
SENT = [
    *({"type": 1, "mmsi": 219000001 + status, "status": status, **_FIX} for status in (*range(11), 15)),
    {"type": 5, "mmsi": 219000001, "shipname": "ARUNA", "callsign": "OZ12", "imo": 9074729, "ship_type": 80, **_SIZE}
    | {"draught": 6.8, "destination": "SKAGEN", "month": 3, "day": 4, "hour": 12, "minute": 30},
    {"type": 18, "mmsi": 219000020, **_FIX, "heading": 511},
    {"type": 24, "mmsi": 219000020, "partno": 0, "shipname": "SOLVEJ"},
    {"type": 24, "mmsi": 219000020, "partno": 1, "ship_type": 36, "callsign": "XP34", **_SIZE},
    {"type": 1, "mmsi": 970000001, "status": 14, **_FIX},
    {"type": 1, "mmsi": 970000002, "status": 15, **_FIX, "speed": 102.3, "course": 360, "heading": 511},
    {"type": 4, "mmsi": 2190001, "lat": 55.5, "lon": 12.5},
]
FIELDS = "kind mmsi time lat lon sog cog heading status name call_sign imo ship_type length width bow port draught"
FIELDS += " destination eta"


@pytest.fixture
def signalk(tmp_path, receiver):
    """It is handed a socket on loopback, as by systemd, since it would listen on every address."""
    nmea = {"type": "tcp", "host": "127.0.0.1", "port": receiver[0].getsockname()[1]}
    source = {"type": "providers/simple", "options": {"type": "NMEA0183", "subOptions": nmea}}
    settings = {
        **{"mdns": False, "interfaces": dict.fromkeys(_OFF.split(), False)},
        **{"security": {"strategy": "./tokensecurity"}, "pipedProviders": [{"id": "ais", "pipeElements": [source]}]},
    }
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    (tmp_path / "security.json").write_text('{"allow_readonly": false, "users": []}')
    variables = {"LISTEN_FDS": "1", "SIGNALK_DISABLE_SERVER_UPDATES": "1", "ADMINUSER": ":".join(_LOGIN.values())}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = ["sh", "-c", 'exec "$0" -c "$1" 3<&0 </dev/null', os.environ["SIGNALK_SERVER"], tmp_path]
        server = subprocess.Popen(command, stdin=listener, env=os.environ | variables)
        yield f"127.0.0.1:{listener.getsockname()[1]}"
    server.kill()
    server.wait()


def test_a_real_server_gives_what_its_receiver_heard(signalk, receiver, monkeypatch):
    def following():
        return closing(LiveFeed("boat", urlsplit(f"signalk://{signalk}"), ReadOptions(), tally, follow=False))

    def stamped(message):
        tag = f"c:{traffic.START}"
        check = np.bitwise_xor.reduce(list(tag.encode()))
        return "".join(f"\\{tag}*{check:02X}\\{line}\r\n" for line in encode_dict(message, sentence_type="VDM"))

    def heard_after(message):
        link.sendall(stamped(message).encode())
        tables.append(feed.poll().messages)
        return joined(tables, MESSAGE)

    token, tally = (
        httpx.post(f"http://{signalk}/signalk/v1/auth/login", json=_LOGIN, timeout=120).json()["token"],
        Tally(),
    )
    for wrong in ("", "another"):
        monkeypatch.setenv("SIGNALK_TOKEN", wrong)
        with following() as feed, pytest.raises(WakelineError, match="SIGNALK_TOKEN"):
            until(lambda: feed.poll().ended, 20)
    monkeypatch.setenv("SIGNALK_TOKEN", token)
    lines, tables, probe = "".join(map(stamped, SENT)).encode(), [], {"type": 1, "mmsi": 219999998, **_FIX}
    with receiver[0].accept()[0] as link, following() as feed:
        until(lambda: len(heard_after(probe)))
        link.sendall(lines)
        until(lambda: 219999999 in heard_after(probe | {"mmsi": 219999999})["mmsi"])
    messages = joined(tables, MESSAGE)
    through, direct = messages[messages["mmsi"] // 10 != 21999999], NmeaDecoder("direct", Tally()).decode(lines, 0.0)
    assert len(through) == len(direct) == len(SENT) and not tally.dropped["malformed"]
    for field in FIELDS.split():
        expected = direct[field].tolist()
        is_number = direct[field].dtype.kind == "f"
        assert through[field].tolist() == (pytest.approx(expected, abs=1e-5, nan_ok=True) if is_number else expected), (
            field
        )
