import numpy as np

from tests.stream.scenes import LEARNED, A, changed, lives
from tests.traffic import sail, score
from wakeline.base.seamanship import NO_STATUS
from wakeline.stream.policy import Policy

OCEAN = {"lat": 40.0, "lon": -40.0}
OFF_NEW_YORK = {"lat": 40.2, "lon": -72.5}  # 70 NM out. At 12 kn on 285°, the roads are four hours away
PASSAGE = (240, 12, 90)
RULES = Policy(muted=LEARNED | {"reappeared"})


def unnamed(ship):
    return changed(ship, ship_type=0, length=0, status=NO_STATUS, heading=np.nan)


def stories(ship, policy=RULES):
    return lives(score(ship, policy=policy).alerts)


def graded(ship):
    return [
        (life[0]["data"]["kind"], life[0]["data"]["severity"], *life[0]["data"]["excused"]) for life in stories(ship)
    ]


def waits(slowing_minutes=25, course=285, hours=4, **place):
    adrift = [(slowing_minutes, (12, 1), course), (420, 1, course + 100)]
    run = [(5, (1, 9), course - 80), (40, 9, course - 80), (20, (9, 1), course - 80), (420, 1, course + 100)]
    ship = sail(A, [(60 * hours, 12, course), *adrift, *run, *run], every=120, **OFF_NEW_YORK | place)
    ship["heading"][ship["sog"] <= 1] = course
    return ship
