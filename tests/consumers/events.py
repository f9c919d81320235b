"""Alerts with no more in them than the history needs."""

from tests.traffic import START
from wakeline.base.text import iso_time


def event(number, change="raised", severity="warning"):
    data = {
        "episode": f"{number:06}",
        "mmsi": 219000001 + number,
        "kind": "drift",
        "findings": ["drift"],
        "related": [],
        "severity": severity,
        "summary": "Adrift.",
    }
    data |= {"vessel": {"name": None, "type": "cargo"}, "position": {"lat": 55, "lon": 15}}
    return {
        "id": f"{number} {change}",
        "type": f"wakeline.alert.{change}",
        "time": iso_time(START + number),
        "data": data,
    }
