"""Every route of the console, with 10,000 vessels, 14 days of tracks and 200,000 past alerts; and its tracks' size."""

import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
from starlette.routing import compile_path

from benchmarks.bench import Bench
from deploy.services import free_port
from wakeline.base.text import iso_time
from wakeline.consumers.console.layers import encode_layers
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.store import tracks
from wakeline.consumers.store.history import Search
from wakeline.consumers.store.verdicts import Said
from wakeline.models.model import Model
from wakeline.monitoring.metrics import Metrics
from wakeline.services.console import ConsoleSettings, serving_console
from wakeline.stream.log.records import Report
from wakeline.stream.output import STEP
from wakeline.stream.policy import Policy

_VESSELS, _UNDER_WAY, _ALERTS, _DAYS = 10_000, 3000, 200_000, 17
_FIRST, _START = 219_000_000, 1_709_510_400
_END = _START + _DAYS * 86400
_TRIES, _VERDICTS = 10, 2000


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
        console.tracks.gather(hour)
        console.tracks.store()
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
                **{"summary": "Cargo ship has drifted. " * 4, "evidence": evidence, "related": []},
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


def _show_vessels(console: ConsoleState, bench: Bench) -> None:
    """Four hours of scored steps on the map, the layers of a model, and what operators have said."""
    steps = np.zeros(_VESSELS, STEP)
    steps["mmsi"], steps["name"] = _FIRST + np.arange(_VESSELS), np.char.mod("SHIP %d", np.arange(_VESSELS))
    steps["lat"], steps["lon"] = np.random.default_rng(0).uniform((54, 12), (57, 17), (_VESSELS, 2)).T
    for steps["time"] in range(_END - 4 * 3600, _END, 60):
        console.picture.observe(steps)
    console.layers = encode_layers(Model.load(bench.model), Policy())
    for episode in console.history.search(Search(severity="warning", limit=_VERDICTS, offset=1000)):
        console.verdicts.add(episode["episode"], Said("acknowledged"), track=console.picture.track(episode["mmsi"]))
    console.silences.add(_FIRST + 5, None, 3600)


class _Timer:
    def __init__(self, client: httpx.Client) -> None:
        self._client, self._asked = client, set[tuple[str, str]]()

    def ask(self, request: str, **body: object) -> None:
        """`request` is a path, after its method unless that is GET."""
        method, _, path = request.rpartition(" ")
        with self._client.stream(method or "GET", path, json=body or None) as answer:
            next(answer.iter_raw()) if path == "events" else answer.read()
        self._asked.add((answer.raise_for_status().request.method.lower(), answer.url.path))

    def __call__(self, title: str, *requests: str, tries: int = _TRIES, **body: object) -> None:
        times = []
        for number in range(tries):
            began = time.perf_counter()
            for request in requests:
                self.ask(request.format(mmsi=_FIRST + 97 * number, number=number, silence=number + 2), **body)
            times.append(1000 * (time.perf_counter() - began))
        print(f"  {title}: median {np.median(times):,.0f} ms, slowest {max(times):,.0f} ms", flush=True)

    def untimed_routes(self) -> list[str]:
        return [
            f"{method} {route}"
            for route, methods in self._client.get("../openapi.json").json()["paths"].items()
            for method in methods
            if not any(method == asked and compile_path(route)[0].match(path) for asked, path in self._asked)
        ]


def _time_routes(client: httpx.Client) -> None:
    timed, queue = _Timer(client), "queue?state=unsilenced&severity=warning"
    timed("the page, and its session", "../", "session", "DELETE session")
    timed("status, health and metrics", "status", "../healthz", "../readyz", "../metrics", "alert.schema.json")
    timed("the first live event", "events")
    timed("all vessels on the map", "vessels")
    timed("a tenth of them, with tails", "vessels?west=12&east=12.5")
    timed("the map's layers", "layers")
    timed("a new tile of land, from afar", "land/4/{number}/4")
    timed("a new tile of land, in a harbour", "land/13/438{number}/2563")
    timed("search by name", "search?q=ship")
    timed("search by MMSI", "search?q={mmsi}")
    timed("the queue", queue)
    timed("the queue for one vessel", queue + "&q={mmsi}")
    timed("the queue when nothing matches", queue + "&q=nobody")
    timed("the queue for a day long past", queue + "&since=2024-03-05&until=2024-03-05")
    timed("5,000 alerts", "alerts?limit=5000")
    timed("the last page of alerts", f"alerts?offset={_ALERTS - 200}", tries=3)
    timed("all alerts as CSV", "alerts.csv", tries=1)
    timed("all alerts as GeoJSON", "alerts.geojson", tries=1)
    timed("5,000 activities", "activities?limit=5000")
    timed("activities when nothing matches", "activities?place=nowhere")
    page = "vessels/{mmsi}", "vessels/{mmsi}/track", "vessels/{mmsi}/alerts", "activities?mmsi={mmsi}&limit=50"
    timed("a vessel's page, with 14 days of track", *page)
    timed("its forecast", "vessels/{mmsi}/forecast")
    timed("the silent ships", "silent")
    timed("the vessels due at a port within six hours", "arrivals?place=Kobenhavn&hours=6", tries=3)
    timed("its GeoJSON", "vessels/{mmsi}/track.geojson")
    alert = f"alerts/{client.get('alerts?limit=1&state=active').json()[0]['episode']}"
    timed("an alert and its replay", alert, f"{alert}/replay")
    timed("a verdict and a comment", f"PUT {alert}/verdict", f"POST {alert}/comments", verdict="false", comment="Seen")
    timed(f"the log of {_VERDICTS:,} verdicts", "verdicts.jsonl", tries=3)
    timed("a silence begun and ended", "POST silences", "silences", "DELETE silences/{silence}", mmsi=1, minutes=5)
    timed("the watch list changed", "PUT watch-list/{mmsi}", "watch-list", "DELETE watch-list/{mmsi}", note="Watch")
    timed("what outputs refused", "refused", "POST refused/send")
    timed("the hand-over", "../handover")
    assert not (untimed := timed.untimed_routes()), untimed


def measure(bench: Bench) -> None:
    address, metrics = f"127.0.0.1:{free_port()}", Metrics("console")
    with (
        tempfile.TemporaryDirectory() as folder,
        serving_console(ConsoleSettings(address), Path(folder), metrics) as console,
        httpx.Client(base_url=f"http://{address}/api/", timeout=60) as client,
    ):
        _hear_days(console, Path(folder))
        _add_history(console)
        _show_vessels(console, bench)
        metrics.ready("console")
        _time_routes(client)
