"""The variables of the two Bayesian networks. The paper's lists are lost, so these are a reconstruction."""

from dataclasses import dataclass, replace

from wakeline.models.ship_types import GROUPS

WEATHER = ("wind", "temperature", "rain", "visibility", "wave_height")


@dataclass(frozen=True)
class Variable:
    name: str
    unit: str = ""
    resolution: float = 1.0  # how finely it is measured, which bounds how narrow a class can be
    tier: int = 1  # no arc leads to an earlier tier
    period: float = 0.0  # of an angle
    labels: tuple[str, ...] = ()  # of a category
    skewed: bool = False  # classes are found on a logarithmic scale
    place: bool = False  # only other places may depend on it, so it can be left out of a score exactly
    follows: str = ""  # the variable whose states it shares, one step earlier


_WEATHER = tuple(Variable(name, resolution=0.2, tier=0) for name in WEATHER)
_TYPE = Variable("type", labels=GROUPS[1:])
_LENGTH = Variable("length", "m", 3, skewed=True)
_MOTION = (
    Variable("lat", "°", 0.002, place=True),
    Variable("lon", "°", 0.002, period=360, place=True),
    Variable("speed", "kn", 0.3),
    Variable("course", "°", 3, period=360),
    Variable("heading", "°", 3, period=360),
    Variable("acceleration", "kn/min", 0.1),
    Variable("turn", "°/min", 1),
)
MOTION_COUNT = len(_MOTION)

STEP_VARIABLES = (
    *_MOTION,
    *(replace(variable, name=f"next_{variable.name}", tier=2, follows=variable.name) for variable in _MOTION),
    _TYPE,
    _LENGTH,
    Variable("hour", "h", 1, tier=0, period=24),
    Variable("day", labels=("weekday", "weekend"), tier=0),
    Variable("close", labels=("none", "one", "several")),
    Variable("local", "vessels", 1, skewed=True),
    *_WEATHER,
)
STEP_INDEX = {variable.name: index for index, variable in enumerate(STEP_VARIABLES)}

MAX_CLASSES = 12
SUMMARY_VARIABLES = (
    Variable("duration", "h", 0.1, skewed=True),
    Variable("start_lat", "°", 0.005, place=True),
    Variable("start_lon", "°", 0.005, period=360, place=True),
    Variable("end_lat", "°", 0.005, place=True),
    Variable("end_lon", "°", 0.005, period=360, place=True),
    Variable("mean_speed", "kn", 0.3),
    Variable("top_speed", "kn", 0.3),
    Variable("speed_spread", "kn", 0.2),
    Variable("stops", "", 1, skewed=True),
    Variable("stopped_share", "", 0.02),
    Variable("stop_lat", "°", 0.005, place=True),
    Variable("stop_lon", "°", 0.005, period=360, place=True),
    Variable("straightness", "", 0.02),
    Variable("turning", "°/min", 0.3, skewed=True),
    Variable("close_share", "", 0.02),
    Variable("local", "vessels", 0.5, skewed=True),
    _TYPE,
    _LENGTH,
    Variable("class", tier=0, labels=tuple(f"class {number + 1}" for number in range(MAX_CLASSES))),
)
