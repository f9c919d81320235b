import pytest

from tests.stream.scenes import A, box, rules, summaries
from tests.stream.traffic.strange_ships import RULES_ONLY
from tests.traffic import raised, sail, score


@pytest.mark.parametrize(
    ("ship_type", "expected"), [(30, [(A, "false-type")]), (37, [(A, "false-type")]), (80, []), (0, [])]
)
def test_false_type_names_a_better_one(model, ship_type, expected):
    output = score(sail(A, [(40, 12, 90)], ship_type=ship_type, length=250, seed=1), model=model, policy=RULES_ONLY)
    assert raised(output) == expected
    assert all(
        "looks like a cargo ship" in text or "looks like a tanker" in text
        for text in summaries(output)[: len(expected)]
    )


def test_a_tug_with_its_barge_is_no_tanker():
    unit = sail(A, [(90, 13, 90)], ship_type=86, length=230, seed=1)
    (alert, *_) = score(unit, policy=rules(box(0.02, 0.2, name="Reef"))).alerts
    assert alert["data"]["vessel"]["type"] == "towing" and not raised(score(unit))
    assert score(unit).excused["false-type", "tug-and-barge"] == 1
