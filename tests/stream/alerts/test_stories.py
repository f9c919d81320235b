from tests.stream.scenes import A
from tests.traffic import raised, sail, score


def test_related_findings_make_one_episode(model):
    ship = sail(A, [(50, 12, 90), (5, (12, 1.7), 90), (50, 1.7, 100)])
    ship["heading"][110:] = 10
    output = score(ship, model=model)
    assert raised(output) == [(A, "unusual-motion")]
    (cleared,) = [
        alert["data"] for alert in output.alerts if alert["type"].endswith("cleared") and alert["data"]["related"]
    ]
    assert {cleared["kind"], *cleared["related"]} >= {"unusual-motion", "drift", "loitering"}
