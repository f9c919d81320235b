from tests.stream.scenes import A, lives, rules
from tests.traffic import sail, score


def found(*ships, model=None):
    """Each raised episode's kind and severity."""
    episodes = lives(score(*ships, model=model, policy=rules()).alerts)
    return [(life[0]["data"]["kind"], life[0]["data"]["severity"]) for life in episodes]


def stopping(minutes, knots=13, **details):
    return sail(A, [(20, knots, 90), (minutes, (knots, 0), 90), (30, 0, 90)], **details)
