"""Copies what reports, tracks and results have in common."""

from wakeline.stream.compiled import compiled
from wakeline.stream.log.records import NAME_BYTES, Motion, Particulars


@compiled
def copy_particulars(target: Particulars, source: Particulars) -> None:
    for index in range(NAME_BYTES):
        target.name[index] = source.name[index]
    target.ship_type, target.length, target.width = source.ship_type, source.length, source.width


@compiled
def merge_particulars(target: Particulars, source: Particulars) -> None:
    """Takes what is known, and never blanks what was."""
    if source.name[0]:
        for index in range(NAME_BYTES):
            target.name[index] = source.name[index]
    if source.ship_type:
        target.ship_type = source.ship_type
    if source.length:
        target.length = source.length
    if source.width:
        target.width = source.width


@compiled
def copy_motion(target: Motion, source: Motion) -> None:
    target.lat, target.lon = source.lat, source.lon
    target.sog, target.cog, target.heading = source.sog, source.cog, source.heading
