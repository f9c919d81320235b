"""Made-up traffic: two lanes off a port, with an anchorage and a ferry."""

import numpy as np

from wakeline.archive import file_log
from wakeline.base.text import iso_time, name_text
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.messages import MESSAGE, blank_messages
from wakeline.producers.sequencing.sorting import SortedMessages, in_time_order
from wakeline.stream.engine import ALL_STEPS, Engine
from wakeline.stream.log.records import REPORT

START = 1_709_546_400  # 2024-03-04 10:00
LAT, LON = 54.85, 15.0  # open water in the Baltic
METRES = 111_195


def sail(mmsi, legs, *, start=START, lat=LAT, lon=LON, every=30, ship_type=70, length=180, name=None, seed=None):
    """Legs are (minutes, knots, course); a pair for knots or course changes evenly along the leg."""

    def along(value, minutes):
        return np.linspace(*np.broadcast_to(value, 2), round(minutes * 60))

    knots = np.concatenate([along(leg[1], leg[0]) for leg in legs])
    course = np.concatenate([along(leg[2], leg[0]) for leg in legs])
    north, east = (np.cumsum(knots * 1852 / 3600 * part(np.radians(course))) for part in (np.cos, np.sin))
    seconds = np.arange(0, len(knots), every)
    messages = blank_messages(len(seconds))
    noise = np.random.default_rng(seed).normal(size=(4, len(seconds))) * (seed is not None)
    messages["mmsi"], messages["time"], messages["status"] = mmsi, start + seconds, 0
    messages["lat"] = np.round(lat + (north[seconds] + 4 * noise[0]) / METRES, 5)
    messages["lon"] = np.round(
        (lon + (east[seconds] + 4 * noise[1]) / METRES / np.cos(np.radians(lat)) + 180) % 360 - 180, 5
    )
    messages["sog"] = np.round(np.maximum(0, knots[seconds] + 0.1 * noise[2]), 1)
    messages["cog"] = np.round(course[seconds] + noise[3], 1) % 360
    messages["heading"] = np.round(course[seconds]) % 360
    messages["name"], messages["ship_type"], messages["length"] = name or f"SHIP {mmsi % 10000}", ship_type, length
    return messages


def together(*vessels):
    return in_time_order(joined(vessels, MESSAGE))


def normal_traffic(hours=24, start=START, seed=0):
    random, vessels = np.random.default_rng(seed), []
    for number in range(hours * 5):
        knots, eastbound, tanker = random.uniform(10, 15), number % 2, number % 3 == 0
        course, minutes = (90 if eastbound else 270) + random.normal(0, 0.5), 30 / knots * 60
        legs = [(minutes / 2, knots, course), (3, knots, (course, course + 12)), (minutes / 2, knots, course + 12)]
        if number % 20 == 1:
            legs += [(15, (knots, 0), course + 12), (90, 0, course + 12)]
        place = {
            "lat": LAT + (0 if eastbound else 0.06) + random.normal(0, 0.003),
            "lon": LON + (0 if eastbound else 0.87),
        }
        size = {"ship_type": 80 if tanker else 70, "length": random.integers(120, 280)}
        mmsi = 219_000_001 + seed * 1000 + number
        vessels.append(sail(mmsi, legs, start=start + number * 720, **place, **size, seed=mmsi))
    crossing = [
        (20, 0, 0),
        (3, (0, 16), 0),
        (25, 16, 0),
        (3, (16, 0), 0),
        (20, 0, 180),
        (3, (0, 16), 180),
        (25, 16, 180),
        (3, (16, 0), 180),
    ]
    ferry = {"lat": LAT + 0.15, "lon": LON + 0.4, "ship_type": 60, "length": 45}
    return together(*vessels, sail(219_900_001, crossing * max(1, hours // 2), start=start, **ferry, seed=seed))


def circling(mmsi=219_800_001, **details):
    return sail(mmsi, [(50, 12, 90), (30, 12, (90, 810)), (60, 12, 90)], seed=1, **details)


def eventful_traffic(hours=8):
    """A later day, with one vessel for each of several kinds of alert."""
    start = START + 3 * 86400
    drifting = sail(219_800_002, [(30, 12, 90), (5, (12, 2), 90), (40, 2, 160)], start=start + 4000, lat=LAT - 0.02)
    drifting["heading"] = 90
    jumping = [sail(219_800_003, [(20, 12, 90)], start=start + 9000 + 1200 * n, lat=LAT - 0.2 * n) for n in (0, 1)]
    return together(normal_traffic(hours, start, seed=7), circling(start=start + 2000), drifting, *jumping)


def log_of(messages, tally=None):
    return joined(list(file_log(SortedMessages([messages]), tally)), REPORT)


def score(*vessels, model=None, policy=None):
    return Engine(model, policy, ALL_STEPS, keep_minutes=True).process(log_of(together(*vessels)))


def raised(output, severities=("warning", "critical")):
    alerts = [alert["data"] for alert in output.alerts if alert["type"] == "wakeline.alert.raised"]
    return [(data["mmsi"], data["kind"]) for data in alerts if data["severity"] in severities]


def became_critical(output):
    graded = (alert["data"] for alert in output.alerts if alert["data"]["news"] in ("found", "worse"))
    return [(data["mmsi"], data["kind"]) for data in graded if data["severity"] == "critical"]


def csv_text(messages):
    rows = ["MMSI,BaseDateTime,LAT,LON,SOG,COG,Heading,VesselName,VesselType,Status,Length"]
    for row in messages:
        motion = f"{row['lat']:.5f},{row['lon']:.5f},{row['sog']:.1f},{row['cog']:.1f},{row['heading']:.0f}"
        particulars = f"{name_text(row['name'])},{row['ship_type']},{row['status']},{row['length']}"
        rows.append(f"{row['mmsi']},{iso_time(row['time'])[:-1]},{motion},{particulars}")
    return "\n".join(rows) + "\n"
