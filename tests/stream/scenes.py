"""Made-up vessels and zones for the engine's tests."""

import json
import math
from datetime import datetime

import numpy as np

from tests.traffic import LAT, LON, START
from wakeline.producers.messages import BEACON, blank_messages
from wakeline.stream.log.records import joined
from wakeline.stream.policy import Policy
from wakeline.stream.zones import Zones

A, B = 219800001, 219800002
RULES_ONLY = frozenset({"unusual-motion", "unusual-segment", "unusual-track", "false-type"})


def box(west, east, height=0.1, **properties):
    """A zone that lies across the eastbound lane, between two longitudes counted from its start."""
    corners = [[LON + x, LAT + y] for x, y in ((west, -height), (east, -height), (east, height), (west, height))]
    return {"properties": properties, "geometry": {"type": "Polygon", "coordinates": [corners]}}


def geojson(*zones):
    return json.dumps({"type": "FeatureCollection", "features": zones}).encode()


def rules(*zones):
    return Policy(muted=RULES_ONLY, zones=Zones.parse(geojson(*zones)))


def beacon(minutes, *, start=START, status=14, east_per_minute=0.0):
    messages = blank_messages(minutes)
    messages["kind"], messages["mmsi"], messages["status"] = BEACON, 970010001, status
    messages["time"], messages["lat"] = start + 60 * np.arange(minutes), LAT
    messages["lon"] = LON + east_per_minute * np.arange(minutes)
    return messages


def bystander(hours):
    """Far away, it keeps the feed's clock going."""
    messages = blank_messages(round(hours * 12))
    messages["mmsi"], messages["time"] = 219700001, START + 300 * np.arange(len(messages))
    messages["lat"], messages["lon"], messages["sog"], messages["cog"] = 40, -40, 0, 0
    return messages


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def metres(one, other):
    """Along a great circle."""
    lat, other_lat, across = map(math.radians, (one["lat"], other["lat"], other["lon"] - one["lon"]))
    cosine = math.sin(lat) * math.sin(other_lat) + math.cos(lat) * math.cos(other_lat) * math.cos(across)
    return 6_371_000 * math.acos(min(1, cosine))


def lives(alerts):
    """Each episode's events, in the order in which they were raised."""
    episodes = {}
    for alert in alerts:
        episodes.setdefault(alert["data"]["episode"], []).append(alert)
    return list(episodes.values())


def changes(life):
    return [alert["type"].rpartition(".")[2] for alert in life]


def told(outputs):
    """Everything but the row of the batch, which is not part of the result."""
    tables = {
        name: joined([getattr(out, name) for out in outputs], getattr(outputs[0], name).dtype)
        for name in ("steps", "minutes", "segments", "tracks")
    }
    tables["segments"]["row"] = tables["tracks"]["row"] = 0
    return {name: table.tobytes() for name, table in tables.items()}, [alert for out in outputs for alert in out.alerts]


def summaries(output):
    return [alert["data"]["summary"] for alert in output.alerts if alert["data"]["evidence"]]
