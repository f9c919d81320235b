from dataclasses import replace

import pytest

from tests.stream.scenes import A, B, box, bystander, lives, rules
from tests.stream.traffic.identities import IMO, ships
from tests.traffic import START, raised, sail, score
from wakeline.api.policy import policy_of
from wakeline.base.errors import WakelineError
from wakeline.producers.watch_list import read_watch_list


def listing(tmp_path, text, *zones):
    (tmp_path / "list.csv").write_text(text)
    return replace(rules(*zones), watch_list=read_watch_list(tmp_path / "list.csv"))


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        (f"mmsi\n{A}\n", [A]),
        (f"Ships of interest\n\nIMO Number;Note\nIMO {IMO};sanctioned\n;\n", [A]),
        (f"mmsi,imo,name\n{B},{IMO},OLD NAME\n", [A]),
        (f"mmsi,name\n{B},SEA STAR II\n", []),
        ("name\nsea-star ii\n", [A, 351000001]),
        ("name,flag\nSea Star II,Panama\n", [351000001]),
        ("flag\ndk\n", [A]),
        ('mmsi,imo\n"219,800,001",n/a\n3.51000001E+08,\n', [A, 351000001]),
        ("name,flag\nSEA\xa0STAR\xa0II,DK\n", [A]),
        ("name\nSEA STAR\n", []),
    ],
)
def test_who_is_listed(tmp_path, text, listed):
    assert raised(score(*ships(), policy=listing(tmp_path, text))) == [(mmsi, "watch-list") for mmsi in listed]


def test_a_listed_vessel_is_told_again_when_it_comes_back_and_its_alerts_are_lifted(tmp_path):
    policy = listing(tmp_path, f"mmsi,note,severity\n{A},Call the coast guard,info\n", box(0.05, 0.07, name="Reef"))
    back = sail(A, [(5, 0, 0)], start=START + 4 * 3600, lon=ships()[0]["lon"][-1])  # not across the zone again
    output = score(ships()[0], back, bystander(5), policy=policy)
    firsts = [life[0]["data"] for life in lives(output.alerts)]
    assert [(data["kind"], data["severity"]) for data in firsts] == [
        ("watch-list", "info"),
        ("zone", "critical"),
        ("watch-list", "info"),
    ]
    assert firsts[0]["summary"].endswith("on the watch list by its MMSI: Call the coast guard.")
    identity = {"flag": "DK", "imo": IMO, "call_sign": "OXAB2", "draught": 7.5, "destination": "RIGA"}
    assert firsts[0]["vessel"].items() >= identity.items()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("colour\nred\n", "needs a header"),
        ("mmsi\n2.198E+08\n", "not an MMSI"),
        ("flag\nAtlantis\n", "not known"),
        ("mmsi,severity\n1,high\n", "severity is"),
    ],
)
def test_a_bad_list_names_its_fault(tmp_path, text, cause):
    with pytest.raises(WakelineError, match=cause):
        listing(tmp_path, text)


def test_a_changed_list_is_read_again_and_a_broken_one_leaves_the_last(tmp_path):
    listing(tmp_path, f"mmsi\n{A}\n")
    policy = policy_of(1, (), (), None, watch_list=(path := tmp_path / "list.csv"))
    assert policy.changed() is None
    path.write_text(f"mmsi\n{A}\n{B}\n")
    assert len(policy.changed().watch_list.entries) == 2
    path.write_text("mmsi\nnone\n")
    broken = policy.changed()
    assert len(broken.watch_list.entries) == 2 and "is not in use" in broken.faults[0]
