"""The DBN's variables. The paper's list is lost, so these are a reconstruction."""

from dataclasses import replace

from wakeline.base.codes import Code
from wakeline.base.vessel_classes import ROLES
from wakeline.models.network.variables import LENGTH, TYPE, WEATHER, Variable

PLACE_KINDS = ("one-way lane", "two-way lane", "open water", "manoeuvring area", "stopping place")


class PlaceKind(Code):
    ONE_WAY = 0
    TWO_WAY = 1
    OPEN_WATER = 2
    MANOEUVRING_AREA = 3
    STOPPING_PLACE = 4


LAG_MINUTES = 60

# Ordinary values share a state or two, so that they add no noise to a score.
_UPPER_TAIL, _LOWER_TAIL = (0.7, 0.9, 0.97, 0.993), (0.007, 0.03, 0.1, 0.3)
_EVEN = (0.15, 0.35, 0.55, 0.75, 0.9)


def _conduct(name: str, unit: str, resolution: float, given: str, shares: tuple[float, ...] = ()) -> Variable:
    """One part of what a vessel does must not explain another away, so each depends on the circumstances alone."""
    return Variable(name, unit, resolution, tier=2, leaf=True, shares=shares, follows=("role", given))


# These change with every step.
STEPWISE = (_conduct("speed", "kn", 0.5, "earlier_speed"), _conduct("off_lane", "°", 4, "place"))
CONDUCT = (
    *STEPWISE,
    _conduct("course_share", "%", 0.05, "place", _LOWER_TAIL),
    _conduct("turning", "°/min", 0.02, "earlier_turning", _UPPER_TAIL),
    _conduct("braking", "kn/min", 0.02, "earlier_unsteadiness", _UPPER_TAIL),
    Variable("scatter", labels=("none", "some fixes", "most fixes"), tier=2, leaf=True),
)
CIRCUMSTANCES = (
    Variable("earlier_speed", "kn", 0.5),
    Variable("earlier_turning", "°/min", 0.02, shares=_EVEN),
    Variable("earlier_unsteadiness", "kn/min", 0.01, shares=_EVEN),
    Variable("place", labels=PLACE_KINDS),
    Variable("pace", "kn", 0.7),
    Variable("travelled", "vessels", 1, skewed=True),
    Variable("role", labels=ROLES, tier=0),
    replace(TYPE, tier=-1, follows=("length",)),
    replace(LENGTH, tier=-2),
    Variable("hour", "h", 1, tier=0, period=24),
    Variable("day", labels=("weekday", "weekend"), tier=0),
    Variable("close", labels=("none", "one", "several")),
    Variable("local", "vessels", 1, skewed=True),
    *(Variable(name, resolution=0.2, tier=0) for name in WEATHER),
)
STEP_VARIABLES = (*CONDUCT, *CIRCUMSTANCES)
STEP_INDEX = {variable.name: index for index, variable in enumerate(STEP_VARIABLES)}
