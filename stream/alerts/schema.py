"""The JSON Schema of an alert. `python -m wakeline.stream.alerts.schema` writes it out."""

import json
from typing import Any

from wakeline.stream.alerts.cloud_events import ENDED, TYPES, VERSION
from wakeline.stream.alerts.kinds import NEWS, SEVERITIES
from wakeline.stream.behaviours.registry import KINDS
from wakeline.stream.excuses.table import EXCUSES

Schema = dict[str, Any]

_TEXT = {"type": "string"}
_TIME = {"type": "string", "format": "date-time", "pattern": "Z$"}
_KIND = {"$ref": "#/$defs/kind"}


def _object(required: Schema, optional: Schema | None = None) -> Schema:
    return {"type": "object", "required": list(required), "properties": required | (optional or {})}


def _or_null(name: str, **limits: float) -> Schema:
    return {"type": [name, "null"], **limits}


_EVIDENCE = _object(
    {"name": _TEXT, "seen": _TEXT, "normal": _TEXT, "bits": _or_null("number")},
    {"value": {"type": "number"}, "unit": _TEXT, "time": _TIME | {"description": "When the value held."}},
)
_POSITION = {
    "lat": _or_null("number", minimum=-90, maximum=90),
    "lon": _or_null("number", minimum=-180, maximum=180),
    "sog": _or_null("number", minimum=0),
    "cog": _or_null("number", minimum=0, maximum=360),
}
_IDENTITY = {
    "flag": _or_null("string"),
    "imo": _or_null("integer"),
    "call_sign": _or_null("string"),
    "draught": _or_null("number"),
    "destination": _or_null("string"),
}
_DATA = {
    "version": {"const": VERSION},
    "episode": _TEXT,
    "mmsi": {"type": "integer", "minimum": 0, "description": "0 for a dark vessel."},
    "track": {"type": "integer"},
    "kind": _KIND,
    "severity": {"enum": list(SEVERITIES)},
    "vessel": _object({"name": _or_null("string"), "type": _TEXT, "length": _or_null("integer")}, _IDENTITY),
    "position": _object(_POSITION),
    "since": _TIME | {"description": "When the behaviour began."},
    "summary": _TEXT | {"minLength": 1},
    "evidence": {"type": "array", "items": _EVIDENCE},
    "related": {"type": "array", "items": _KIND, "description": "Other kinds found during the episode."},
    "other_mmsi": _or_null("integer"),
    "score": _or_null("number"),
    "outside_model_area": {"type": "boolean"},
    "model": _or_null("string"),
}
_FINDINGS = {  # earlier releases did not give these
    "findings": {"type": "array", "items": _KIND, "description": "The kinds that stand in the episode, gravest first."},
    "excused": {"type": "array", "items": {"enum": [excuse.name for excuse in EXCUSES]}},
    "about": _KIND | {"description": "The finding that this event tells of."},
    "news": {"enum": [*NEWS, ENDED], "description": "What has become of it."},
    "inferred": {"const": True, "description": "She passed through the zone while she was not heard."},
    "listed_by": _TEXT | {"description": "What the watch list knows her by."},
    "not_heard_since": _TIME | {"description": "The event is owed to the vessel's silence."},
    "routine": _object({"id": _TEXT, "name": _TEXT}) | {"description": "The one that excuses this finding."},
    "zone_rule": {"type": "integer", "description": "Stands for the zone and its rule, until either is changed."},
}
_AREA = {
    "mmsis": {"type": "array", "items": {"type": "integer"}, "description": "The vessels of an area alert."},
    "outline": {"type": "object", "description": "Around an area's vessels: a Polygon, or a MultiPolygon at 180°."},
}
_POINT = _object({"time": _TIME, "lat": _POSITION["lat"], "lon": _POSITION["lon"], "radius_m": {"type": "integer"}})
_AHEAD = {
    "forecast": {"type": "array", "items": _POINT, "description": "Its way from here. A radius of 0 says nothing."},
    "other_forecast": {"type": "array", "items": _POINT},
}
_CLEARING = {"contact_lost": {"const": True, "description": "It was cleared because the feed fell silent."}}
_ENVELOPE = {
    "specversion": {"const": "1.0"},
    "id": _TEXT | {"description": "The same whenever the same reports are replayed."},
    "source": {"const": "/wakeline"},
    "type": {"enum": list(TYPES)},
    "subject": _TEXT | {"pattern": "^[0-9]+$", "description": "The MMSI."},
    "time": _TIME | {"description": "The event time at which the engine could first have known."},
    "datacontenttype": {"const": "application/json"},
    "data": _object(_DATA, _FINDINGS | _AREA | _AHEAD | _CLEARING),
}
SCHEMA = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "title": f"Wakeline alert, version {VERSION}",
    "description": "A CloudEvents 1.0 event. Later releases may add fields and kinds.",
    **_object(_ENVELOPE),
    "$defs": {"kind": {"enum": list(KINDS)}},
}

if __name__ == "__main__":
    print(json.dumps(SCHEMA, indent=1))
