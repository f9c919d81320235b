"""How a network's variable is declared, and those that both networks have."""

from dataclasses import dataclass

from wakeline.base.vessel_classes import GROUPS

WEATHER = ("wind", "temperature", "rain", "visibility", "wave_height")


@dataclass(frozen=True)
class Variable:
    name: str
    unit: str = ""
    resolution: float = 1.0  # how finely it is measured, which bounds how narrow a class can be
    tier: int = 1  # no arc leads to an earlier tier
    leaf: bool = False  # nothing depends on it
    period: float = 0.0  # of an angle
    labels: tuple[str, ...] = ()  # of a category
    skewed: bool = False  # classes are found on a logarithmic scale
    shares: tuple[float, ...] = ()  # if given, states part at these quantiles; a mixture would lump its tails together
    place: bool = False  # a latitude or longitude, on which only others of its kind may depend
    follows: tuple[str, ...] = ()  # parents that it must have


TYPE = Variable("type", labels=GROUPS[1:])
LENGTH = Variable("length", "m", 3, skewed=True)
