"""What is known of every vessel, found by its MMSI or by where it is."""

from collections.abc import Mapping
from typing import Annotated, NamedTuple

import numpy as np

from wakeline.base.codes import Code
from wakeline.base.errors import WakelineError
from wakeline.base.geometry import METRES_PER_DEGREE, wrapped
from wakeline.base.seamanship import NO_STATUS
from wakeline.base.toolkit.arrays import Table, put
from wakeline.base.toolkit.compiled import compiled, kernel
from wakeline.base.toolkit.record_ops import prefetcher, raw
from wakeline.base.toolkit.records import Record, f4, f8, i4, i8, restored, u1, u4
from wakeline.producers.sequencing.feed import MOST_APPROACHES
from wakeline.stream.log.records import Identity, Particulars, Report

VERSION = 3
NONE = -1
RECENT_FIXES, _PAIRS = 48, 8
MOST_IN_CELL = 1000  # that a search visits, the latest heard first
PICTURE_LIMITS = ("neighbours", "close approaches", "jumping ships", "interference areas")


class PictureLimit(Code):
    NEIGHBOURS = 0
    APPROACHES = 1
    JUMPERS = 2
    AREAS = 3


_CELL_DEGREES = 0.0225  # 2.5 km: LOCAL_M, and some way for a vessel to have moved since its fix
CELL_M = _CELL_DEGREES * METRES_PER_DEGREE
_ROWS = round(180 / _CELL_DEGREES)
# Cells in each row of the grid: fewer towards the poles, so that none is narrower than it is high.
_POLEWARD = np.minimum(90, np.abs((np.arange(_ROWS + 2) + 0.5) * _CELL_DEGREES - 90) + _CELL_DEGREES)
_COLUMNS = np.maximum(3, 360 / _CELL_DEGREES * np.cos(np.radians(_POLEWARD))).astype(np.int64)
_RECEIVER_SLOTS, _PASSAGE_SLOTS, _JUMPER_SLOTS, _AREA_SLOTS, _CALL_SLOTS = 4093, 262_139, 1021, 64, 8191


class JumpKind(Code):
    LEAP = 0  # farther than a ship could have got
    STRAY = 1  # farther than it would have at its speed
    NO_FIX = 2


class Fix(Record):
    time: f8
    lat: f8
    lon: f8
    sog: f4
    cog: f4


class Spot(Record):
    """A vessel's last fix. What a search reads is kept small, apart from the rest."""

    lat: f8
    lon: f8
    time: f8  # 0 until there is a fix
    sog: f4
    cog: f4
    mmsi: u4
    east_speed: f4  # metres a second; none while it lies still
    north_speed: f4
    cell: i4  # 0 if it is not in the grid, which holds only ships whose position is believed
    next: i4  # in its cell's bucket, which begins with the latest heard
    previous: i4


class Claim(Record):
    """How firmly one of a vessel's particulars is held. Values are known by their digests."""

    held: u4
    repeated: bool
    rival: u4
    rival_since: f8


class Jump(Record):
    """A vessel's stay at a place that it could not have got to, or at none."""

    home: Fix  # the last before it
    landing: Fix  # the first after it; its time is 0 if there has been no jump
    cause: u1  # LEAP, STRAY or NO_FIX
    fixes: u1
    heard: f8
    receiver: u4
    one_receiver: bool  # no other has heard it there
    blamed: bool  # on that receiver
    undecided: bool  # whether it is that receiver's fault
    leader: u4  # the MMSI under which the interference that displaced it is told; 0 if there is none
    counted: f8  # when the last area that counted it opened
    round: i4
    displaced: bool  # it lies on its area's spot, or another receiver has it at home
    contradicted: bool  # its home was another receiver's fix
    shared_time: f8  # when it was last in an area, or blamed on its receiver


class Box(Record):
    lat: f8  # of its first point, from which its sides are measured in metres
    lon: f8
    west: f8
    east: f8
    south: f8
    north: f8
    points: i8


class Area(Record):
    """Of interference."""

    leader: u4  # its first ship
    cause: u1
    opened: f8
    heard: f8
    told: f8
    ships: i8
    round: i4
    round_ships: i8
    homes: Box
    landings: Box
    moving_landings: i8


class Fault(Record):
    """The ships that one receiver alone has misplaced."""

    receiver: u4
    ships: u1
    mmsi: u4  # the last of them
    time: f8


class Threat(Record):
    rank: f8
    at: i8


class Hearing(Record):
    minute: i4  # since 1970
    minutes: i8  # a bit for each minute back from that one, set if something was heard


class Passage(Record):
    """The ships that have crossed a cell with every fix heard."""

    cell: i4
    mmsi: u4  # the last of them
    receiver: u4
    time: f8
    ships: u1


class Call(Record):
    """One message from a distress beacon or an aid, or a safety text."""

    mmsi: u4
    digest: u4
    time: f8


class Vessel(Identity, Particulars):
    next: i4  # with the same remainder of its MMSI
    feed: u4
    receiver: u4
    known: f8
    described: f8  # particulars from before this are out of date
    hearing: Hearing
    missed: bool  # its silence has been told
    shared: bool  # several boats use its MMSI
    heading: f4
    status: u1
    doubtful: bool
    craft: u1
    flying_legs: u1
    flew: f8
    tug: u4  # that it travels with
    attached: u4  # the ship that it last kept station with, hull to hull
    pairs: Annotated[Table, "<u4", _PAIRS]  # a ring of the vessels with which it is the carrier
    newest_pair: u1
    named: f8  # when it was last given as the nearest of a ship that it lies beside
    joined_fixes: u1  # in a row, each within reach of the one before
    jump: Jump
    name_claim: Claim
    type_claim: Claim
    length_claim: Claim
    width_claim: Claim
    imo_claim: Claim
    call_sign_claim: Claim
    recent: Annotated[Table, "<u4", RECENT_FIXES]  # digests of its last fixes
    recent_times: Annotated[Table, "<u4", RECENT_FIXES]
    fixes: u4
    admitted: bool  # its fixes are logged, though it may not be established yet


class Register(NamedTuple):
    spots: Table
    vessels: Table
    by_mmsi: Table
    by_cell: Table
    used: Table
    receivers: Table  # the `Hearing` of each receiver, by the remainder of its number
    passages: Table  # by the remainder of their cell
    jumpers: Table  # the MMSIs that have lately jumped
    areas: Table
    faults: Table  # by the remainder of the receiver's number
    calls: Table  # by the remainder of their digest
    threats: Table  # room for those of one fix
    cut: Table  # how often each of the PICTURE_LIMITS has left something out, since this was last read


_prefetch_spot, _prefetch_vessel = (prefetcher([range(row.dtype.itemsize)]) for row in (Spot, Vessel))


def new_register(capacity: int) -> Register:
    by_mmsi, by_cell = (np.full(2 * capacity + 1, NONE, np.int32) for _ in range(2))
    spots, vessels, used = np.zeros(capacity, Spot.dtype), raw(np.zeros(capacity, Vessel.dtype)), np.zeros(1, np.int64)
    return Register(
        spots,
        vessels,
        by_mmsi,
        by_cell,
        used,
        Hearing.table(_RECEIVER_SLOTS),
        np.zeros(_PASSAGE_SLOTS, Passage.dtype),
        np.zeros(_JUMPER_SLOTS, np.int64),
        Area.table(_AREA_SLOTS),
        Fault.table(_RECEIVER_SLOTS),
        Call.table(_CALL_SLOTS),
        Threat.table(MOST_APPROACHES),
        np.zeros(len(PICTURE_LIMITS), np.int64),
    )


def refilled(register: Register, spots: Table, vessels: Table, capacity: int) -> Register:
    """A register that holds only these vessels."""
    kept = ("receivers", "passages", "jumpers", "areas", "faults", "calls", "cut")
    register = new_register(capacity)._replace(**{name: getattr(register, name) for name in kept})
    register.spots[: len(spots)], register.vessels[: len(spots)], register.used[0] = spots, vessels, len(spots)
    _index(register, np.argsort(spots["time"], kind="stable"))
    return register


def to_arrays(register: Register) -> dict[str, Table]:
    used = register.used[0]
    tables = register._asdict() | {"spots": register.spots[:used], "vessels": register.vessels[:used]}
    return {"version": np.array(VERSION), "capacity": np.array(len(register.spots)), **tables}


def whole_from_arrays(arrays: Mapping[str, Table]) -> Register:
    """Just as it was, down to the order in which a search meets the vessels. A table of another size starts empty."""
    (spots, vessels), register = from_arrays(arrays), new_register(int(arrays["capacity"]))
    register.spots[: len(spots)], register.vessels[: len(spots)] = spots, vessels
    records = {"receivers": Hearing, "passages": Passage, "areas": Area, "faults": Fault, "calls": Call}
    for name in ("by_mmsi", "by_cell", "used", "jumpers", *records):
        if len(stored := arrays.get(name, np.empty(0))) == len(table := getattr(register, name)):
            put(table, slice(None), stored if stored.dtype == table.dtype else restored(stored, records[name]))
    return register


def from_arrays(arrays: Mapping[str, Table]) -> tuple[Table, Table]:
    """The spots and the vessels. Version 1 did not state its version."""
    if (version := int(arrays.get("version", 1))) > VERSION:
        raise WakelineError(f"the stored vessel register has format {version}, which needs a newer Wakeline")
    stored = arrays["vessels"]
    spots, vessels = restored(arrays["spots"], Spot), raw(restored(stored, Vessel))
    for text in {"name", "call_sign", "destination"} & set(stored.dtype.names or ()):
        vessels[text] = stored[text]  # it is stored as plain bytes
    if version == 1:
        spots["sog"], spots["cog"] = stored["sog"], stored["cog"]
        vessels["heading"], vessels["status"] = np.nan, NO_STATUS
    if version <= 2:
        vessels["jump"]["displaced"] = (vessels["jump"]["leader"] != 0) & (vessels["jump"]["cause"] != JumpKind.NO_FIX)
    return spots, vessels


@compiled
def grid_row(lat: float) -> int:
    return int((lat + 90) / _CELL_DEGREES)


@compiled
def cell_at(row: int, lon: float, shift: int) -> int:
    """The cell `shift` columns east of a longitude. 0 if that is beyond a pole, or round the Earth and back."""
    if not 0 <= row <= _ROWS or 2 * abs(shift) >= _COLUMNS[row]:
        return 0
    column = int((lon + 180) * (1 / 360) * _COLUMNS[row]) + shift
    return 1 + row * 2 * _ROWS + (column if 0 <= column < _COLUMNS[row] else column % _COLUMNS[row])


@compiled
def next_in_cell(register: Register, cell: int, at: int) -> int:
    """The cell's next vessel after `at`, or its first if `at` is NONE."""
    at = register.by_cell[cell % len(register.by_cell)] if at == NONE else register.spots[at].next
    while at != NONE and register.spots[at].cell != cell:
        at = register.spots[at].next
    return at


@compiled
def next_within_limit(register: Register, cell: int, at: int, visited: int) -> int:
    """As `next_in_cell`, after so many of the cell's vessels."""
    at = next_in_cell(register, cell, at)
    if visited < MOST_IN_CELL:
        return at
    register.cut[PictureLimit.NEIGHBOURS] += at != NONE
    return NONE


@compiled
def reckoned(spot: Spot, report: Report, east_scale: float) -> tuple[float, float]:
    """Metres east and north from the report, to where the vessel's course and speed have taken it by then."""
    age = report.time - spot.time
    east = wrapped(spot.lon - report.lon) * east_scale + spot.east_speed * age
    return east, (spot.lat - report.lat) * METRES_PER_DEGREE + spot.north_speed * age


@compiled
def expect_cell(register: Register, cell: int) -> None:
    """This and the next have rows fetched from memory ahead of their use."""
    _prefetch_spot(register.spots[max(0, register.by_cell[cell % len(register.by_cell)])])


@compiled
def expect_vessel(register: Register, mmsi: int) -> None:
    at = max(0, register.by_mmsi[mmsi % len(register.by_mmsi)])
    _prefetch_spot(register.spots[at])
    _prefetch_vessel(register.vessels[at])


@compiled
def _enter_cell(register: Register, at: int) -> None:
    spot: Spot = register.spots[at]
    bucket = spot.cell % len(register.by_cell)
    spot.next, spot.previous = register.by_cell[bucket], NONE
    if spot.next != NONE:
        register.spots[spot.next].previous = at
    register.by_cell[bucket] = at


@compiled
def _list_vessel(register: Register, at: int) -> None:
    bucket = register.spots[at].mmsi % len(register.by_mmsi)
    register.vessels[at].next = register.by_mmsi[bucket]
    register.by_mmsi[bucket] = at


@kernel
def _index(register: Register, oldest_first: Table) -> None:
    for at in oldest_first:
        _list_vessel(register, at)
        if register.spots[at].cell:
            _enter_cell(register, at)


@compiled
def find_vessel(register: Register, mmsi: int) -> int:
    at = register.by_mmsi[mmsi % len(register.by_mmsi)]
    while at != NONE and register.spots[at].mmsi != mmsi:
        at = register.vessels[at].next
    return at


@compiled
def find_or_add_vessel(register: Register, mmsi: int) -> int:
    """NONE if it is new and there is no room."""
    at = find_vessel(register, mmsi)
    if at == NONE and register.used[0] < len(register.spots):
        at = register.used[0]
        register.used[0] += 1
        register.spots[at].mmsi = mmsi
        _list_vessel(register, at)
    return at


@compiled
def place_in_grid(register: Register, at: int, wanted: bool) -> None:
    """Moves a vessel to the front of the cell of its spot, or takes it out of the grid."""
    spot: Spot = register.spots[at]
    cell = cell_at(grid_row(spot.lat), spot.lon, 0) if wanted else 0
    if spot.cell:
        if spot.previous == NONE:
            register.by_cell[spot.cell % len(register.by_cell)] = spot.next
        else:
            register.spots[spot.previous].next = spot.next
        if spot.next != NONE:
            register.spots[spot.next].previous = spot.previous
    spot.cell = cell
    if cell:
        _enter_cell(register, at)
