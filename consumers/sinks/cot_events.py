"""An episode as Cursor-on-Target events. Their times are this machine's, since TAK hides what is stale."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

Data = Mapping[str, Any]

SHOWN_S = 90.0
_LAST_SHOWN_S = 3.0  # taky ignores a delete, and an event that is stale already; only a briefer marker replaces one
_UNKNOWN_VESSEL = "a-u-S-X"  # on the sea's surface, no combatant, and neither friend nor foe
_EMERGENCY, _CANCEL, _DELETE = "b-a-o-tbl", "b-a-o-can", "t-x-d-d"
_NO_FIGURE = "9999999"


def is_emergency(data: Data) -> bool:
    return bool(data["kind"] == "distress")


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def _uid(data: Data) -> str:
    return f"wakeline-{data['episode']}"


def _callsign(data: Data) -> str:
    return _printable(f"{data['vessel']['name'] or data['mmsi']}: {data['kind']}")


def _event(data: Data, uid: str, cot_type: str, now: float, lasts_s: float, *details: Element) -> bytes:
    times = {"time": _moment(now), "start": _moment(now), "stale": _moment(now + lasts_s)}
    event = Element("event", times, version="2.0", uid=uid, type=cot_type, how="m-r")
    lat, lon = (str(data["position"][axis] or 0) for axis in ("lat", "lon"))
    SubElement(event, "point", lat=lat, lon=lon, hae="0", ce=_NO_FIGURE, le=_NO_FIGURE)
    SubElement(event, "detail").extend(details)
    return tostring(event, "utf-8", xml_declaration=True)


def _with_text(element: Element, text: str) -> Element:
    element.text = _printable(text)
    return element


def showing(data: Data, found: str, now: float, lasts_s: float = SHOWN_S) -> bytes:
    """`found` is the time of the event that `data` is from."""
    position, remarks = data["position"], f"{data['severity'].capitalize()} at {found}, MMSI {data['mmsi']}."
    details = [
        Element("contact", callsign=_callsign(data)),
        _with_text(Element("remarks"), f"{remarks} {data['summary']}"),
    ]
    if position["sog"] is not None and position["cog"] is not None:
        details.append(Element("track", course=str(position["cog"]), speed=f"{position['sog'] * 1852 / 3600:.2f}"))
    if is_emergency(data):  # TAK Server repeats one of this type until it is cancelled
        details.append(_with_text(Element("emergency", type="911 Alert"), _callsign(data)))
    return _event(data, _uid(data), _EMERGENCY if is_emergency(data) else _UNKNOWN_VESSEL, now, lasts_s, *details)


def deleting(data: Data, now: float) -> list[bytes]:
    cancel = _with_text(Element("emergency", cancel="true"), _callsign(data))
    link = Element("link", uid=_uid(data), relation="none", type="none")
    delete = _event(data, f"{_uid(data)}-delete", _DELETE, now, SHOWN_S, link, Element("__forcedelete"))
    return [_event(data, _uid(data), _CANCEL, now, SHOWN_S, cancel), delete] if is_emergency(data) else [delete]


def ending(data: Data, found: str, now: float) -> list[bytes]:
    """A server may still hold the marker for those who join."""
    is_held = not is_emergency(data) and data["position"]["lat"] is not None
    return [*([showing(data, found, now, _LAST_SHOWN_S)] if is_held else ()), *deleting(data, now)]
