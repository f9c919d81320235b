"""Says what the classifier's odds are owed to."""

import math

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import fields, leaves
from wakeline.models.detector.classifier import Classifier, Layers, log_odds
from wakeline.models.detector.features import Features

# Each topic's features, by their own names, wherever they are nested.
_TOPICS = {
    "changes of speed": "below_cruise acceleration hardest_braking hardest_speeding_up speed_change unsteadiness "
    "surging",
    "changes of course": "turn hardest_turn turning net_turning course_change waste weaving",
    "its speed beside others here": "speed_excess speed_rarity",
    "its course and way beside others here": "course_rarity travelled",
    "what others do here": "place_spread place_slowed place_hastened place_turning place_order",
    "where others stop": "place_stopped stops_near stops_around",
    "its own routine": "present_before routine",
    "vessels nearby": "close local crowd",
    "the step network's surprise": "speed_bits route_bits lane_bits",
}


def odds_by_topic(classifier: Classifier, inputs: Table) -> tuple[float, list[tuple[str, float]]]:
    """In bits: the odds, and how far they would fall if each topic's features were ordinary. The greatest first."""

    def bits(inputs: Table) -> float:
        return log_odds(classifier, Layers.blank(), inputs) / math.log(2)

    ordinary, falls = dict(leaves(fields(classifier)["centre"].copy().view(Features.dtype))), []
    for topic, names in _TOPICS.items():
        calmed = inputs.copy()
        for name, values in leaves(calmed.view(Features.dtype)):
            if name.rpartition(".")[2] in names.split():
                values[...] = ordinary[name]
        falls.append((topic, bits(inputs.copy()) - bits(calmed)))
    return bits(inputs.copy()), sorted(falls, key=lambda fall: -fall[1])
