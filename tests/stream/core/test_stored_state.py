"""Tracks stored by each earlier release are taken over. A fixture is what one held of this traffic at the cut."""

import base64
import gzip
import json
import zlib
from pathlib import Path

import numpy as np
import pytest

from tests.stream.scenes import A, B, beacon, box, changes, lives, rules
from tests.traffic import LAT, LON, START, log_of, sail, together
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.layouts import read_layouts, write_layouts
from wakeline.base.toolkit.records import leaves, restored
from wakeline.stream.behaviours.registry import BEHAVIOURS, KINDS, REASONS
from wakeline.stream.behaviours.table import excuses_table, kinds_table
from wakeline.stream.core.hooks import TrackRow
from wakeline.stream.core.migration import RENAMED, released_layouts
from wakeline.stream.core.stored import LAYOUT, LAYOUT_KEY
from wakeline.stream.engine import Engine
from wakeline.stream.log import migration
from wakeline.stream.log.migration import released_layout
from wakeline.stream.log.records import RowKind

CUT = START + 2400


def traffic():
    adrift = sail(A + 1, [(90, 2, 170)], lat=LAT + 0.3)
    adrift["heading"] = 90
    twins = [sail(A + 2, [(90, 10, 0)], lat=LAT - 1 - n, start=START + 7 * n) for n in (0, 1)]
    return together(sail(A, [(90, 12, 90)]), adrift, *twins, beacon(60))


LOG, POLICY = log_of(traffic()), rules(box(5, 6), box(0.05, 0.4, name="Reef"))


@pytest.fixture(params=[1, 2])
def stored(request):
    return json.loads(gzip.decompress(Path(__file__).with_name(f"version-{request.param}-tracks.json.gz").read_bytes()))


def taken_over(stored, policy):
    engine = Engine(None, policy)
    engine.restore(map(base64.b64decode, stored["tracks"]))
    return engine.process(LOG[LOG["known"] >= CUT])


def test_open_alerts_keep_their_ids_and_kinds_and_none_is_raised_again(stored):
    def identity(data):
        return [data[name] for name in ("episode", "mmsi", "track", "kind", "severity", "since")]

    episodes = lives(taken_over(stored, POLICY).alerts)
    assert {data["kind"] for data in stored["open"]} == {"zone", "drift", "identity-conflict", "distress"}
    assert sorted(identity(life[-1]["data"]) for life in episodes) == sorted(map(identity, stored["open"]))
    assert all(changes(life)[-1] == "cleared" and "raised" not in changes(life) for life in episodes)


def test_tracks_finish_as_they_would_have(stored):
    tracks = taken_over(stored, POLICY).tracks
    assert sorted(map(list, tracks[["mmsi", "track", "reports", "steps"]].tolist())) == stored["finished"]


def test_a_stored_reason_keeps_its_meaning(stored):
    engine = Engine()
    engine.restore(map(base64.b64decode, stored["tracks"]))
    tracks = engine.process(LOG[-1:]).tracks
    assert REASONS[tracks["reason"][tracks["mmsi"] == A + 1][0]] == "drift"


def test_an_alert_of_a_zone_that_is_gone_still_clears(stored):
    (opened,) = (data["episode"] for data in stored["open"] if data["kind"] == "zone")
    ends = [life for life in lives(taken_over(stored, rules()).alerts) if life[0]["data"]["episode"] == opened]
    assert list(map(changes, ends)) == [["cleared"]]


@pytest.mark.parametrize(("version", "name"), [(version, name) for version in RENAMED for name in RENAMED[version]])
def test_each_renamed_field_has_a_place(version, name):
    old = np.zeros(1, released_layouts(version)["row"])
    dict(leaves(old))[name][...] = 1
    assert any(restored(old, TrackRow, RENAMED[version]).tobytes())


def test_the_tables_in_the_docs_are_the_codes():
    manual = (Path(__file__).parents[3] / "docs/alerts.md").read_text()
    assert kinds_table() in manual and excuses_table() in manual


def as_stored_by_other_code(state, layouts, checksum):
    """Each of its parts with the fields in another order, and one more."""
    parts, at = [state[:2] + checksum + state[6:8]], 8
    for (name, other), count in zip(layouts.items(), (1, state[6], state[7]), strict=True):
        own = np.frombuffer(state, read_layouts(LAYOUT[8:])[name], count, at)
        table, at = np.zeros(count, other), at + own.nbytes
        for field in set(other.names) & set(own.dtype.names):
            table[field] = own[field]
        parts.append(table.tobytes())
    return b"".join(parts)


def test_a_field_can_be_added_or_removed_with_no_migration():
    before, rest = Engine(None, POLICY), LOG[LOG["known"] >= CUT]
    before.process(LOG[LOG["known"] < CUT])
    states = before.take_changes()
    layouts = {
        name: np.dtype([("gone", "<f8"), *(field for field in dtype.descr[::-1] if field[0] != "frozen_position")])
        for name, dtype in read_layouts(states.pop(LAYOUT_KEY)[8:]).items()
    }
    checksum = zlib.crc32(described := write_layouts(layouts)).to_bytes(4, "little")
    others = [as_stored_by_other_code(state, layouts, checksum) for state in states.values()]
    with pytest.raises(WakelineError, match="damaged"):
        Engine().restore(others)
    after = Engine(None, POLICY)
    after.restore([*others, LAYOUT[:2] + checksum + LAYOUT[6:8] + described])
    assert after.take_changes().keys() == {LAYOUT_KEY, *states}, "all are written again, with today's layout"
    assert after.process(rest).alerts == before.process(rest).alerts != []


def test_codes_are_those_that_users_have_stored():
    released = """unusual-motion unusual-segment unusual-track drift sudden-stop loitering rendezvous collision-risk
        gone-dark position-jump identity-conflict false-type zone distress over-land"""
    assert [each.kind.code for name in released.split() for each in BEHAVIOURS if each.name == name] == list(range(15))
    assert len(KINDS) == len(BEHAVIOURS)
    assert (REASONS[1], REASONS[9], REASONS[12]) == ("slower than before", "across the traffic", "improbable steps")


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        (b"\x04\x00", "format 4"),
        (b"\x03\x00" * 900, "damaged"),
        (b"\x02\x00", "damaged"),
        (b"\x02\x00\xff" * 900, "damaged"),
        (b"\x01\x00\x00", "damaged"),
    ],
)
def test_a_newer_or_damaged_track_is_refused(state, cause):
    with pytest.raises(WakelineError, match=cause):
        Engine().restore([state])


def test_a_threat_in_a_released_batch_is_still_a_collision_risk():
    ships = sail(A, [(9, 12, 90)], every=10), sail(B, [(9, 10, 270)], lon=LON + 0.11, every=10)
    log = log_of(together(*ships))
    fixes, old = log[log["kind"] != RowKind.APPROACH], released_layout(2)
    stored = np.zeros(len(fixes), old)
    for name in {"kind", "mmsi", "time", "known", "lat", "lon", "sog", "cog", "heading", "ship_type", "length"}:
        stored[name] = fixes[name]
    for approach in log[(log["kind"] == RowKind.APPROACH) & ~log["nearest"]["was_heard"]]:
        (row,) = np.flatnonzero((stored["time"] == approach["time"]) & (stored["mmsi"] == A))
        for name in ("mmsi", "east", "north", "sog", "cog", "ship_type", "length"):
            stored["threat"][name][row] = approach["nearest"][name]
    worst = [alert["data"] for alert in Engine().process(migration.up_to_date(stored)).alerts][-1]
    assert (worst["kind"], worst["severity"], worst["other_mmsi"]) == ("collision-risk", "critical", B)
