"""The numbers on a case file's map."""

import pytest

from wakeline.consumers.results.labels import numbers_text


@pytest.mark.parametrize(
    ("numbers", "text"),
    [([3], "3"), ([1, 2, 4], "1, 2, 4"), ([1, 2, 3, 4, 7], "1-4, 7"), (range(1, 20, 2), "1, 3, 5, 7, 9, …")],
)
def test_runs_of_numbers_are_shortened(numbers, text):
    assert numbers_text(numbers) == text
