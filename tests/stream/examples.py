"""For each kind of alert, traffic in which it is found of the vessel A, or of a beacon or an aid."""

from dataclasses import replace

import numpy as np

from tests.stream.scenes import A, B, aid, beacon, box, changed, geojson, riding, voyage
from tests.stream.traffic.interference import fleet, spoofed
from tests.stream.traffic.signals import EAST, PASSAGE, WEST, anchorages, jumped, without
from tests.traffic import LAT, LON, START, circling, sail
from wakeline.stream.policy import Policy
from wakeline.stream.watch_list import Entry, WatchList
from wakeline.stream.zones import Zones


def _stopping(minutes, **details):
    return sail(A, [(20, 13, 90), (minutes, (13, 0), 90), (50, 0, 90)], **details)


def _frozen():
    ship = sail(A, [(30, 12, 90)], seed=1)
    return changed(ship, slice(9, None), lat=ship["lat"][8], lon=ship["lon"][8])


OCEAN = {"lat": 40.0, "lon": -40.0}
_WILD = [(20, 12, 90), *[(2, (4, 24), (0, 300)), (2, (24, 4), (300, 0))] * 25]
TRAFFIC = {
    "unusual-motion": [circling()],
    "unusual-segment": [sail(A, _WILD, every=10)],
    "unusual-track": [sail(A, [(400, 2, 90)], seed=1)],
    "drift": [changed(sail(A, [(30, 12, 90), (10, (12, 2), 90), (60, 2, 170)], lat=LAT - 1), heading=90)],
    "sudden-stop": [_stopping(0.5)],
    "loitering": [_stopping(8, lon=LON + 0.2)],
    "rendezvous": [sail(mmsi, [(70, 2, 90)], lat=LAT - 3 - n / 1500, start=START + n) for n, mmsi in enumerate((A, B))],
    "collision-risk": [sail(A, [(20, 12, 90)], lat=40, lon=-40), sail(B, [(20, 10, 270)], lat=40, lon=-39.9)],
    "gone-dark": [without(PASSAGE, 30, 150), anchorages(*WEST, *EAST)],
    "position-jump": [jumped(PASSAGE, 30)],
    "identity-conflict": [sail(A, [(30, 10, 0)]), sail(A, [(30, 10, 90)], start=START + 7, lat=36)],
    "false-type": [sail(A, [(40, 12, 90)], ship_type=37, length=250, seed=1)],
    "zone": [PASSAGE],
    "distress": [beacon(10)],
    "over-land": [sail(A, [(20, 12, 0)], lat=55.06, lon=14.95)],
    "left-lane": [sail(A, [(30, 12, 90), (4, 12, (90, 190)), (10, 12, 190)])],
    "wrong-way": [sail(A, [(20, 12, 270)], lon=LON + 0.2)],
    "not-under-command": [changed(_stopping(10), slice(62, None), status=2)],
    "aground": [changed(_stopping(10), slice(62, None), status=6)],
    "frozen-position": [_frozen()],
    "anchor-dragging": [voyage(riding(120, 10), riding(90, 0, drag_kn=1))],
    "gnss-interference": spoofed(fleet(4)),
    "impossible-speed": [sail(A, [(20, 13, 90), (10, 90, 180), (20, 13, 90)], lat=40, lon=-40)],
    "stopped": [_stopping(8, **OCEAN)],
    "turned-about": [sail(A, [(40, 12, 90), (6, 12, (90, 270)), (20, 12, 270)], **OCEAN)],
    "delayed": [without(sail(A, [(20, 12, 90), (150, 1, 90), (20, 12, 90)], every=60, **OCEAN), 19, 171)],
    "checked": [sail(A, [(30, 14, 90), (2, (14, 8), 90), (20, 8, 90)], **OCEAN)],
    "reappeared": [without(sail(A, [(20, 12, 90), (90, 12, 180)], **OCEAN), 19, 100)],
    "grounding-risk": [sail(A, [(34, 12, 90)], lat=44.15, lon=-1.49)],
    "watch-list": [PASSAGE],
    "off-position": [changed(aid(20), slice(3, 9), off_position=True)],
    "identity-change": [changed(PASSAGE, np.arange(20, 180), name="NEW DAWN")],
}
POLICIES = dict.fromkeys(TRAFFIC, Policy()) | {
    "zone": replace(Policy(), zones=Zones.parse(geojson(box(0.05, 0.2, name="Reef")))),
    "watch-list": replace(Policy(), watch_list=WatchList((Entry(mmsi=A),))),
}
