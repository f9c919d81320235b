"""Generated traffic: ships that stop, rest, drift, jump and fall silent, with beacons and zones."""

from hypothesis import strategies as st

from tests.stream.scenes import A, beacon, box, bystander, geojson
from tests.traffic import LAT, LON, START, log_of, sail, together
from wakeline.stream.policy import Policy
from wakeline.stream.zones import Zones

LEGS = st.one_of(
    st.tuples(st.integers(5, 60), st.sampled_from([8, 12, 20]), st.sampled_from([90, 270, 0, (90, 450)])),
    st.tuples(st.sampled_from([3, 45, 400]), st.just(0), st.just(90)),
    st.tuples(st.integers(15, 50), st.sampled_from([0.4, 2]), st.sampled_from([90, 170])),
)
ZONES = st.builds(
    lambda west, width, **properties: box(west, west + width, **properties),
    st.sampled_from([-0.1, 0.02, 0.1, 0.3]),
    st.sampled_from([0.05, 0.2, 0.6]),
    alert=st.sampled_from(["entry", "exit", "entry, exit", "none", "cable"]),
    min_speed=st.sampled_from([None, 3]),
    max_stay=st.sampled_from([None, 20]),
    severity=st.sampled_from(["info", "warning", "critical"]),
    max_speed=st.sampled_from([None, 10]),
    name=st.sampled_from(["Reef", "Range"]),
)


@st.composite
def ships(draw):
    place = {"lat": LAT + draw(st.sampled_from([0, 0.001, 0.06])), "lon": LON + draw(st.sampled_from([0, 0.2]))}
    timing = {"start": START + draw(st.integers(0, 3600)), "every": draw(st.sampled_from([20, 60, 180, 900]))}
    ship = sail(A + draw(st.integers(0, 3)), draw(st.lists(LEGS, min_size=1, max_size=5)), seed=1, **place, **timing)
    if draw(st.booleans()):
        ship["heading"] = 90
    later = slice(draw(st.integers(0, len(ship))), None)
    ship["time"][later] += draw(st.sampled_from([0, 0, 2400, 7 * 3600]))
    ship["lat"][later] += draw(st.sampled_from([0, 0, 0, 0.5]))
    ship["status"][later] = draw(st.sampled_from([0, 0, 1, 2, 6]))
    return ship


BEACONS = st.builds(beacon, st.integers(1, 40), start=st.integers(START, START + 9000), east_per_minute=st.just(0.001))


def traffic(unique_by=None):
    return st.builds(
        lambda ships, beacons: together(*ships, *beacons, bystander(24)),
        st.lists(ships(), min_size=1, max_size=5, unique_by=unique_by),
        st.lists(BEACONS, max_size=2),
    )


LOGS = traffic().map(log_of)
POLICIES = st.lists(ZONES, max_size=4).map(lambda zones: Policy(zones=Zones.parse(geojson(*zones))))
