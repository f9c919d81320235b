"""An activity in a plain sentence."""

from collections.abc import Mapping
from typing import Any

from wakeline.stream.alerts.phrases import duration_text

_VERBS = {
    "port-call": ("Lay at a berth", "in"),
    "anchored": ("Lay at anchor", "off"),
    "waiting": ("Waited at sea", "off"),
    "encounter": ("Met another vessel", "off"),
    "gap": ("Was silent", "off"),
    "fishing": ("Moved as if fishing", "off"),
    "zone-visit": ("Was", "inside"),
}


def activity_sentence(data: Mapping[str, Any]) -> str:
    verb, preposition = _VERBS[data["kind"]]
    if data["other_mmsi"]:
        verb = f"Met {data['other_name'] or 'another vessel'} (MMSI {data['other_mmsi']})"
    where = f"{preposition} {data['place']}" if data["place"] else f"at {data['lat']:.3f}, {data['lon']:.3f}"
    if data.get("inferred"):
        return f"Seems to have passed through {data['place']} while unheard for {duration_text(data['duration_s'])}."
    if data.get("reception") == "good":
        where += ", where reception is good,"
    if data["end"] is None:
        return f"{verb} {where.removesuffix(',')}, and that had not ended."
    return f"{verb} {where} for {'at least ' * (data.get('start_seen') is False)}{duration_text(data['duration_s'])}."
