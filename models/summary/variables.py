"""The summary network's variables. The paper's list is lost, so these are a reconstruction."""

from wakeline.models.network.variables import LENGTH, TYPE, Variable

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
    TYPE,
    LENGTH,
    Variable("class", tier=0, labels=tuple(f"class {number + 1}" for number in range(MAX_CLASSES))),
)
SUMMARY_INDEX = {variable.name: index for index, variable in enumerate(SUMMARY_VARIABLES)}
