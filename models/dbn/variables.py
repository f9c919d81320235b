"""The DBN's variables. The paper's list is lost, so these are a reconstruction."""

from dataclasses import replace

from wakeline.models.network.variables import LENGTH, TYPE, WEATHER, Variable

PLACE_KINDS = ("one-way lane", "two-way lane", "open water", "manoeuvring area", "stopping place")
ONE_WAY, TWO_WAY, OPEN_WATER, MANOEUVRING_AREA, STOPPING_PLACE = range(len(PLACE_KINDS))
LAG_MINUTES = 25

_UPPER_TAIL = (0.3, 0.55, 0.75, 0.87, 0.94, 0.975, 0.992)
_BOTH_TAILS = (0.01, 0.03, 0.08, 0.2, 0.8, 0.92, 0.97, 0.99)
_EVEN = (0.15, 0.35, 0.55, 0.75, 0.9)


def _conduct(name: str, unit: str, resolution: float, shares: tuple[float, ...] = (), follows: str = "") -> Variable:
    """One part of what a vessel does must not explain another away, so each depends on the circumstances alone."""
    return Variable(name, unit, resolution, tier=3, leaf=True, shares=shares, follows=follows)


# These change with every step.
STEPWISE = (
    _conduct("speed", "kn", 0.5, follows="earlier_speed"),
    _conduct("speed_excess", "spreads", 0.1, _BOTH_TAILS),
    _conduct("off_lane", "°", 4),
)
CONDUCT = (
    *STEPWISE,
    _conduct("turning", "°/min", 0.02, _UPPER_TAIL, "earlier_turning"),
    _conduct("braking", "kn/min", 0.02, _UPPER_TAIL),
    Variable("travelled", "vessels", 1, tier=2, skewed=True, follows="earlier_travelled"),
)
CIRCUMSTANCES = (
    Variable("earlier_speed", "kn", 0.5),
    Variable("earlier_turning", "°/min", 0.02, shares=_EVEN),
    Variable("earlier_unsteadiness", "kn/min", 0.01, shares=_EVEN),
    Variable("earlier_travelled", "vessels", 1, skewed=True),
    Variable("place", labels=PLACE_KINDS),
    Variable("pace", "kn", 0.7),
    replace(TYPE, tier=0, follows="length"),
    replace(LENGTH, tier=-1),
    Variable("hour", "h", 1, tier=0, period=24),
    Variable("day", labels=("weekday", "weekend"), tier=0),
    Variable("close", labels=("none", "one", "several")),
    Variable("local", "vessels", 1, skewed=True),
    *(Variable(name, resolution=0.2, tier=0) for name in WEATHER),
)
STEP_VARIABLES = (*CONDUCT, *CIRCUMSTANCES)
STEP_INDEX = {variable.name: index for index, variable in enumerate(STEP_VARIABLES)}
