from tests.stream.scenes import rules
from tests.traffic import raised, score


def meetings(*ships, model=None):
    output = score(*ships, model=model, policy=rules())
    return [(mmsi, kind) for mmsi, kind in raised(output) if kind in ("rendezvous", "collision-risk")]
