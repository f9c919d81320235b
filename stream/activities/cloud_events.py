"""Tells the opening and the closing of each activity as a CloudEvent."""

from wakeline.base.text import iso_time, known
from wakeline.base.toolkit.arrays import Table
from wakeline.stream.activities.registry import BY_CODE
from wakeline.stream.alerts.cloud_events import digest, envelope
from wakeline.stream.core.activity import ActivityEvent
from wakeline.stream.core.behaviour import Setting
from wakeline.stream.output import CloudEvent
from wakeline.stream.vessels import vessel_facts

VERSION = 1
OPENED, CLOSED = "wakeline.activity.opened", "wakeline.activity.closed"


def _cloud_event(event: ActivityEvent, setting: Setting) -> CloudEvent:
    activity = BY_CODE[event.kind]
    spell = activity.spell.read_bytes(event.spell)
    identity, change = (
        digest(event.mmsi, activity.name, spell.subject, spell.start, spell.lat, spell.lon).hex(),
        OPENED if spell.open else CLOSED,
    )
    data = {
        "version": VERSION,
        "activity": identity,
        "kind": activity.name,
        "mmsi": event.mmsi,
        "other_mmsi": None,
        "start": iso_time(spell.start),
        "end": None if spell.open else iso_time(spell.end),
        "duration_s": None if spell.open else round(spell.end - spell.start),
        "lat": known(spell.lat, 6),
        "lon": known(spell.lon, 6),
        "place": None,
        "vessel": vessel_facts(event),
        **activity.details(spell, setting),
    }
    return envelope(digest(identity, change), change, event.mmsi, event.time, data)


def activities_of(events: Table, setting: Setting) -> list[CloudEvent]:
    ordered = sorted(map(ActivityEvent.read, events), key=lambda event: (event.row, event.mmsi, event.slot))
    return [_cloud_event(event, setting) for event in ordered]
