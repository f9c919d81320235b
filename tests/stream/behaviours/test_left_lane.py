import pytest

from tests.stream.scenes import A
from tests.traffic import sail, score


@pytest.mark.parametrize(
    ("kept_minutes", "turn_minutes", "course", "is_told"),
    [(30, 4, 185, True), (30, 4, 150, False), (30, 25, 185, False), (6, 4, 185, False)],
    ids=["hard over", "giving way", "turning off gently", "crossing"],
)
def test_a_sheer_out_of_a_lane(model, kept_minutes, turn_minutes, course, is_told):
    legs = [(kept_minutes, 12, 90), (turn_minutes, 12, (90, course)), (10, 12, course)]
    words = [each["data"]["summary"] for each in score(sail(A, legs), model=model).alerts]
    assert any("has sheered out of a lane where ships average 09" in each for each in words) == is_told
