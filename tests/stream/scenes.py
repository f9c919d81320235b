"""Made-up vessels and zones for the engine's tests."""

import json
import math
from datetime import datetime

import numpy as np

from tests.traffic import LAT, LON, METRES, START, sail, together
from wakeline.base.toolkit.arrays import joined
from wakeline.models.sea.ports import ports
from wakeline.producers.formats.safety_texts import put_texts
from wakeline.producers.messages import blank_messages
from wakeline.stream.log.records import RowKind
from wakeline.stream.policy import Policy
from wakeline.stream.zones import Zones

A, B = 219800001, 219800002
LEARNED = frozenset({"unusual-motion", "unusual-segment", "unusual-track", "false-type"})
# These come before most others, and have their own tests.
RULES_ONLY = LEARNED | {"stopped", "turned-about", "left-lane", "delayed", "checked", "reappeared", "grounding-risk"}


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
    messages["kind"], messages["mmsi"], messages["status"] = RowKind.BEACON, 970010001, status
    messages["time"], messages["lat"] = start + 60 * np.arange(minutes), LAT
    messages["lon"] = LON + east_per_minute * np.arange(minutes)
    return messages


def safety_text(text, second, mmsi=A):
    message = changed(blank_messages(1), mmsi=mmsi, time=START + second)
    put_texts(message, np.arange(1), [text])
    return message


def aid(reports):
    times = START + 180 * np.arange(reports)
    return changed(blank_messages(reports), kind=RowKind.AID, mmsi=992191001, name="NO 6", time=times, lat=LAT, lon=LON)


def switched_off():
    """A beacon that is active for two minutes, and then on test, so that its alert lapses half an hour later."""
    return changed(beacon(3), 2, status=15)


def changed(ship, rows=slice(None), **fields):
    ship = ship.copy()
    for name, value in fields.items():
        ship[name][rows] = value
    return ship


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


def from_port(item, data):
    """Metres from an alert's position to the nearest port of the name that this item of its evidence has."""
    named = (port for port, name in zip(ports().table, ports().names, strict=True) if item["name"].endswith(f" {name}"))
    return min(metres(data["position"], port) for port in named)


def feature(kind, coordinates, **properties):
    return {"properties": properties, "geometry": {"type": kind, "coordinates": coordinates}}


def cable(east, **properties):
    """It runs from south to north."""
    return feature("LineString", [[LON + east, LAT - 0.2], [LON + east, LAT + 0.2]], name="Baltic Link", **properties)


def voyage(*parts):
    """Each part is a function of where and when the one before ended, such as `steaming` or `riding`."""
    done, place = [], {"lat": LAT, "lon": LON, "start": START}
    for part in parts:
        done.append(part(place))
        place = {"lat": done[-1]["lat"][-1], "lon": done[-1]["lon"][-1], "start": done[-1]["time"][-1] + 60}
    return together(*done)


def steaming(*legs, mmsi=A, **details):
    return lambda place: sail(mmsi, legs, every=60, **place | details)


def riding(minutes, degrees_an_hour=40, radius_m=280, drag_kn=0.0, mmsi=A, status=255):
    """At anchor, heading north at first. It drags to the south."""

    def part(place):
        ship, minute = sail(mmsi, [(minutes, 0, 0)], every=60, **place), np.arange(minutes)
        heading = np.radians(minute * degrees_an_hour / 60)
        ship["lat"] += (radius_m * (1 - np.cos(heading)) - drag_kn * 1852 * minute / 60) / METRES
        ship["lon"] -= radius_m * np.sin(heading) / METRES / np.cos(np.radians(place["lat"]))
        ship["heading"], ship["status"] = np.round(np.degrees(heading)) % 360, status
        ship["sog"], ship["cog"] = max(0.1, drag_kn), 180
        return ship

    return part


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
    tables["steps"]["row"] = tables["segments"]["row"] = tables["tracks"]["row"] = 0
    return {name: table.tobytes() for name, table in tables.items()}, [
        event for name in ("alerts", "activities") for out in outputs for event in getattr(out, name)
    ]


def summaries(output):
    return [alert["data"]["summary"] for alert in output.alerts if alert["data"]["evidence"]]
