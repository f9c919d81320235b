"""Tracks stored by an earlier release are taken over. The fixture is what 0.1.0 held of this traffic at the cut."""

import base64
import gzip
import json
import zlib
from pathlib import Path

import numpy as np
import pytest

from tests.stream.scenes import A, beacon, box, changes, lives, rules
from tests.traffic import LAT, START, log_of, sail, together
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.records import restored
from wakeline.stream.alerts.kinds import Episode
from wakeline.stream.behaviours.registry import BEHAVIOURS, KINDS, REASONS
from wakeline.stream.behaviours.table import kinds_table
from wakeline.stream.core.hooks import TrackRow
from wakeline.stream.core.migration import RENAMED, VERSION_1
from wakeline.stream.core.stored import STATE_VERSION
from wakeline.stream.engine import Engine

CUT = START + 2400


def traffic():
    adrift = sail(A + 1, [(90, 2, 170)], lat=LAT + 0.3)
    adrift["heading"] = 90
    twins = [sail(A + 2, [(90, 10, 0)], lat=LAT - 1 - n, start=START + 7 * n) for n in (0, 1)]
    return together(sail(A, [(90, 12, 90)]), adrift, *twins, beacon(60))


LOG, POLICY = log_of(traffic()), rules(box(5, 6), box(0.05, 0.4, name="Reef"))


def stored():
    return json.loads(gzip.decompress(Path(__file__).with_name("version-1-tracks.json.gz").read_bytes()))


def taken_over(policy):
    engine = Engine(None, policy)
    engine.restore(map(base64.b64decode, stored()["tracks"]))
    return engine.process(LOG[LOG["known"] >= CUT])


def test_open_alerts_keep_their_ids_and_kinds_and_none_is_raised_again():
    def identity(data):
        return [data[name] for name in ("episode", "mmsi", "track", "kind", "severity", "since")]

    episodes = lives(taken_over(POLICY).alerts)
    assert {data["kind"] for data in stored()["open"]} == {"zone", "drift", "identity-conflict", "distress"}
    assert sorted(identity(life[-1]["data"]) for life in episodes) == sorted(map(identity, stored()["open"]))
    assert all(changes(life)[-1] == "cleared" and "raised" not in changes(life) for life in episodes)


def test_tracks_finish_as_they_would_have():
    tracks = taken_over(POLICY).tracks
    assert sorted(map(list, tracks[["mmsi", "track", "reports", "steps"]].tolist())) == stored()["finished"]


def test_a_stored_reason_keeps_its_meaning():
    engine = Engine()
    engine.restore(map(base64.b64decode, stored()["tracks"]))
    tracks = engine.process(LOG[-1:]).tracks
    assert REASONS[tracks["reason"][tracks["mmsi"] == A + 1][0]] == "drift"


def test_an_alert_of_a_zone_that_is_gone_still_clears():
    (opened,) = (data["episode"] for data in stored()["open"] if data["kind"] == "zone")
    assert [changes(life) for life in lives(taken_over(rules()).alerts) if life[0]["data"]["episode"] == opened] == [
        ["cleared"]
    ]


@pytest.mark.parametrize("name", RENAMED)
def test_each_renamed_field_has_a_place(name):
    old = np.zeros(1, VERSION_1)
    old[name] = 1
    assert any(restored(old, TrackRow, RENAMED).tobytes())


def test_the_table_of_kinds_in_the_docs_is_the_registrys():
    assert kinds_table() in (Path(__file__).parents[2] / "docs/alerts.md").read_text()


def test_the_stored_layout_changes_only_with_its_version():
    """If this fails and the layout has been released: raise the version, and migrate what users have stored."""
    assert (STATE_VERSION, zlib.crc32(str([TrackRow.dtype.descr, Episode.dtype.descr]).encode())) == (2, 1548729213)


def test_codes_are_those_that_users_have_stored():
    released = """unusual-motion unusual-segment unusual-track drift sudden-stop loitering rendezvous collision-risk
        gone-dark position-jump identity-conflict false-type zone distress over-land"""
    assert [each.kind.code for name in released.split() for each in BEHAVIOURS if each.name == name] == list(range(15))
    assert len(KINDS) == len(BEHAVIOURS)
    assert (REASONS[1], REASONS[9], REASONS[12]) == ("slower than before", "across the traffic", "improbable steps")


@pytest.mark.parametrize(
    ("state", "cause"),
    [
        (b"\x03\x00", "format 3"),
        (b"\x02\x00", "damaged"),
        (b"\x02\x00\xff" * 900, "damaged"),
        (b"\x01\x00\x00", "damaged"),
    ],
)
def test_a_newer_or_damaged_track_is_refused(state, cause):
    with pytest.raises(WakelineError, match=cause):
        Engine().restore([state])
