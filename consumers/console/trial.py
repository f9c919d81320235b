"""Tries a rule on the stored tracks, with the engine that will apply it."""

from collections import defaultdict
from typing import Any

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.seamanship import NO_STATUS
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.consumers.store.tracks import POINT, Tracks
from wakeline.models.model import Model
from wakeline.stream.behaviours.registry import KINDS
from wakeline.stream.engine import Engine
from wakeline.stream.log.records import NAME_BYTES, REPORT
from wakeline.stream.policy import Policy
from wakeline.stream.zones import Zones

MOST_FIXES = 1_000_000
_MARGIN_DEGREES = 0.15  # ten minutes of a fast ship's way, so that a leg through the zone has both its ends
_BATCH = 20_000


def _reports(mmsi: int, points: Table, vessel: dict[str, Any]) -> Table:
    """No status or heading is stored with a track."""
    reports = np.zeros(len(points), REPORT)
    for name in POINT.names or ():
        reports[name] = points[name]
    reports["mmsi"], reports["known"], reports["status"] = mmsi, points["time"], NO_STATUS
    reports["heading"] = reports["weather"] = np.nan
    reports["name"] = vessel["name"].encode()[:NAME_BYTES]
    reports["ship_type"], reports["length"], reports["craft"] = vessel["ship_type"], vessel["length"], vessel["craft"]
    return reports


def try_rule(tracks: Tracks, zones: Zones, since: float, until: float) -> list[dict[str, Any]]:
    """Each breach that it would have raised, the latest first."""
    (zone,), margin = zones.index.zones, _MARGIN_DEGREES
    if zone["statuses"] != 0xFFFF:
        raise WakelineError("a rule with statuses cannot be tried, since tracks are stored without them")
    sideways = margin / max(0.1, np.cos(np.radians(max(-zone["south"], zone["north"]))))
    box = zone["west"] - sideways, zone["south"] - margin, zone["east"] + sideways, zone["north"] + margin
    rows = tracks.database.ask("SELECT mmsi, name, ship_type, length, craft FROM vessels")
    vessels = {row["mmsi"]: dict(row) for row in rows if zone["types"][row["ship_type"]]}
    parts, fixes = defaultdict(list), 0
    for start in np.arange(since, until, 3600.0):  # by the hour, so that too much is refused before it is all read
        for mmsi, points in tracks.traffic(box, start, min(until, start + 3599.999)).items():
            if mmsi in vessels:
                parts[mmsi].append(points)
                fixes += len(points)
        if fixes > MOST_FIXES:
            raise WakelineError(f"that period has over {MOST_FIXES:,} fixes there; try a shorter one")
    # Vessels are judged each by itself, so a few at a time will do.
    engine, found = Engine(Model(), Policy(muted=frozenset(KINDS) - {"zone"}, zones=zones)), []
    while parts:
        batch: list[Table] = []
        size = 0
        while parts and size < _BATCH:
            mmsi, hours = parts.popitem()
            batch.append(_reports(mmsi, joined(hours, POINT), vessels[mmsi]))
            size += len(batch[-1])
        found += engine.process(joined(batch, REPORT)).alerts
    breaches = [alert["data"] | {"found": alert["time"]} for alert in found if alert["data"]["news"] == "found"]
    return sorted(breaches, key=lambda breach: breach["found"], reverse=True)
