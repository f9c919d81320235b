"""Copies what reports, tracks and results have in common."""

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.log.records import Identity, Motion, Particulars


@compiled
def copy_text(target: Table, source: Table) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@compiled
def copy_particulars(target: Particulars, source: Particulars) -> None:
    copy_text(target.name, source.name)
    target.ship_type, target.length, target.width = source.ship_type, source.length, source.width
    target.bow, target.port = source.bow, source.port


@compiled
def merge_particulars(target: Particulars, source: Particulars) -> None:
    """Takes what is known, and never blanks what was."""
    if source.name[0]:
        copy_text(target.name, source.name)
    if source.ship_type:
        target.ship_type = source.ship_type
    if source.length:
        target.length, target.bow, target.port = source.length, source.bow, source.port
    if source.width:
        target.width = source.width


@compiled
def copy_identity(target: Identity, source: Identity) -> None:
    target.imo, target.draught, target.eta = source.imo, source.draught, source.eta
    copy_text(target.call_sign, source.call_sign)
    copy_text(target.destination, source.destination)


@compiled
def merge_identity(target: Identity, source: Identity) -> None:
    if source.imo:
        target.imo = source.imo
    if source.call_sign[0]:
        copy_text(target.call_sign, source.call_sign)
    if source.draught:
        target.draught = source.draught
    if source.eta:
        target.eta = source.eta
    if source.destination[0]:
        copy_text(target.destination, source.destination)


@compiled
def copy_motion(target: Motion, source: Motion) -> None:
    target.lat, target.lon = source.lat, source.lon
    target.sog, target.cog, target.heading = source.sog, source.cog, source.heading
