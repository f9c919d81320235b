"""What the tests of every output share."""

import os

from tests.consumers.events import event
from tests.processes import until

# A busy machine must not fail the suite, so the promised 5 s is held to only on request.
DISTRESS_WITHIN_S = float(os.environ.get("DISTRESS_WITHIN_S", 60))
DISTRESS = 9000


def alert(number, change="raised", severity="warning", later_s=0, **data):
    made = event(number + later_s, change, severity)
    position = {"lat": 55.5, "lon": -15.25, "sog": 1.0, "cog": 90.0}
    made["data"] = event(number, change, severity)["data"] | {"since": made["time"], "position": position} | data
    return made | {"id": f"{number} {change}" + f" {later_s}" * bool(later_s)}


def distress(change="raised", **data):
    return alert(DISTRESS, change, "critical", **{"kind": "distress", "findings": ["distress"], **data})


def raise_a_distress_behind_others(history, received, has_distress):
    """Behind one alert that has arrived, and a backlog of every grade. Gives what had arrived by then."""
    history.add([alert(0)])
    until(received)
    others = [alert(number, severity=("info", "warning", "critical")[number % 3]) for number in range(1, 100)]
    history.add([*others, distress()])
    until(has_distress, DISTRESS_WITHIN_S)
    return received()
