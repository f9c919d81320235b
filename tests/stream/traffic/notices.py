from tests.stream.scenes import rules

QUIET = rules()


def told(life):
    return [(alert["time"][11:16], alert["data"]["news"]) for alert in life]
