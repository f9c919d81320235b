"""The console's answers with 10,000 vessels, 14 days of tracks and 200,000 past alerts; and its tracks' size."""

import json
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np

from benchmarks.bench import Bench
from deploy.services import free_port
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.store import tracks
from wakeline.monitoring.metrics import Metrics
from wakeline.services.watch import WatchSettings, keeping_watch
from wakeline.stream.log.records import Report
from wakeline.stream.text import iso_time

_VESSELS, _UNDER_WAY, _ALERTS, _DAYS = 10_000, 3000, 200_000, 17
_FIRST, _START = 219_000_000, 1_709_510_400
_END = _START + _DAYS * 86400
_TRIES = 10


def _hear_days(console: ConsoleState, folder: Path) -> None:
    """Those under way circle in a sea 330 km across and report each minute, the others every ten."""
    random = np.random.default_rng(0)
    homes = random.uniform((54, 12), (57, 17), (_VESSELS, 2))
    numbers = np.concatenate([*[np.arange(_UNDER_WAY)] * 60, *[np.arange(_UNDER_WAY, _VESSELS)] * 6])
    moving, hour = numbers < _UNDER_WAY, Report.table(len(numbers))
    offsets = np.append(np.repeat(np.arange(60) * 60, _UNDER_WAY), np.repeat(np.arange(6) * 600, _VESSELS - _UNDER_WAY))
    hour["mmsi"], hour["imo"], hour["sog"], hour["ship_type"] = _FIRST + numbers, 9_000_000 + numbers, 12 * moving, 70
    hour["name"], hour["call_sign"] = np.char.mod("SHIP %d", numbers), np.char.mod("OX%d", numbers)
    for start in range(_START, _END, 3600):
        hour["time"] = start + offsets
        angles = moving * (hour["time"] / 5000 + numbers)
        hour["lat"], hour["lon"] = homes[numbers, 0] + 0.28 * np.sin(angles), homes[numbers, 1] + 0.5 * np.cos(angles)
        hour["cog"] = -np.degrees(angles) % 360
        console.tracks.add(hour)
        if (days := (start + 3600 - _START) / 86400) in (7, 14, 15, 16, 17):
            print(f"  tracks after {days:.0f} days: {(folder / tracks.FILE).stat().st_size / 1e6:,.0f} MB", flush=True)


def _add_history(console: ConsoleState) -> None:
    """Half are notes. Nobody has dealt with any, and the last 300 are still going on."""
    evidence = [{"name": "speed", "seen": "2.0 kn", "normal": "9 to 15 kn", "value": 2.0, "unit": "kn", "bits": 9}] * 5
    for first in range(0, _ALERTS, 5000):
        alerts, activities = [], []
        for number in range(first, first + 5000):
            when, mmsi = iso_time(_START + number * (_END - _START) // _ALERTS), _FIRST + number % 9973
            data = {
                **{"episode": f"{number * 2654435761 % 2**32:020x}", "mmsi": mmsi, "kind": "drift", "since": when},
                "severity": "info" if number % 2 else "warning" if number % 1000 else "critical",
                **{"vessel": {"name": f"SHIP {mmsi - _FIRST}", "type": "cargo"}, "position": {"lat": 55.5, "lon": 14}},
                **{"summary": "Cargo ship has drifted. " * 4, "evidence": evidence},
                "other_mmsi": None if number % 10 else mmsi + 1,
            }
            for change in ("raised", "cleared")[: 1 + (number < _ALERTS - 300)]:
                alerts.append(
                    {"id": f"{number} {change}", "type": f"wakeline.alert.{change}", "time": when, "data": data}
                )
            stay = {"activity": str(number), "kind": "port-call", "start": when, "end": when, "place": "Ronne"}
            activities.append({"data": data | stay | {"lat": 55, "lon": 14}})
        console.history.add(alerts)
        console.activities.add(activities)


def _time(client: httpx.Client, title: str, *paths: str) -> None:
    times = []
    for number in range(_TRIES):
        began = time.perf_counter()
        for path in paths:
            json.loads(client.get(path.format(mmsi=_FIRST + 97 * number)).raise_for_status().content)
        times.append(1000 * (time.perf_counter() - began))
    print(f"  {title}: median {np.median(times):.0f} ms, slowest {max(times):.0f} ms", flush=True)


def measure(bench: Bench) -> None:
    address, queue = f"127.0.0.1:{free_port()}", "queue?state=unsilenced&severity=warning"
    with (
        tempfile.TemporaryDirectory() as folder,
        keeping_watch(WatchSettings(address), Path(folder), Metrics("console")) as console,
        httpx.Client(base_url=f"http://{address}/api/", timeout=60) as client,
    ):
        _hear_days(console, Path(folder))
        _add_history(console)
        console.history.silence(_FIRST + 5, None, 3600)
        client.get("session").raise_for_status()  # as the page does first
        _time(client, "search by name", "search?q=ship")
        _time(client, "search by MMSI", "search?q={mmsi}")
        _time(client, "the queue", queue)
        _time(client, "the queue for one vessel", queue + "&q={mmsi}")
        _time(client, "the queue when nothing matches", queue + "&q=nobody")
        _time(client, "the queue for a day long past", queue + "&since=2024-03-05&until=2024-03-05")
        page = "vessels/{mmsi}", "vessels/{mmsi}/track", "vessels/{mmsi}/alerts", "activities?mmsi={mmsi}&limit=50"
        _time(client, "a vessel's page, with 14 days of track", *page)
        _time(client, "its GeoJSON", "vessels/{mmsi}/track.geojson")
        episode = client.get("alerts?limit=1&state=active").json()[0]["episode"]
        _time(client, "an alert and its replay", f"alerts/{episode}", f"alerts/{episode}/replay")
