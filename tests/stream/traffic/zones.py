from tests.stream.scenes import A, rules, summaries
from tests.traffic import sail, score

PASSAGE = sail(A, [(90, 12, 90)])


def told(ship, *zones):
    sentences = summaries(score(ship, policy=rules(*zones)))
    return [sentence.partition("SHIP 1 ")[2].removesuffix(".") for sentence in sentences]
