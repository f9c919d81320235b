"""The compiled writer of numbers and times, against Python's own."""

import json
import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wakeline.base.text import iso_time
from wakeline.base.writing import TIME, TRUTH, WHOLE, Column, csv_rows, iso_times, json_array

NUMBERS = st.lists(st.floats(-1e8, 1e8) | st.sampled_from([math.nan, math.inf, 0.0, -0.0, 0.5, 9.9999995]), max_size=20)


@given(NUMBERS, st.integers(0, 7))
def test_numbers_read_back_as_numpy_rounds_them(numbers, decimals):
    values = np.repeat(numbers, 2)  # a repeat is copied, not written
    expected = [value if math.isfinite(value) else None for value in np.round(values, decimals).tolist()]
    found = json.loads(json_array(Column(values, decimals)))
    assert list(map(repr, found)) == list(map(repr, expected))
    cells = str(csv_rows([Column(values, decimals)]), "ascii").splitlines()
    assert cells == ["" if value is None else np.format_float_positional(value, trim="-") for value in expected]


@given(st.lists(st.integers(0, 2**32 * 1000), max_size=20))
def test_times_are_those_of_the_calendar(milliseconds):
    seconds = [each / 1000 for each in milliseconds] + [951_782_400, 951_868_799.999, 4_107_542_400]
    assert iso_times(np.array(seconds)) == list(map(iso_time, seconds))


def test_each_style_has_its_cell_and_its_json():
    columns = [
        Column(np.array([219_000_001, -1, np.nan]), WHOLE),
        Column(np.array([1e9, np.nan, 1e9 + 0.25]), TIME),
        Column(np.array([1, 0, np.nan]), TRUTH),
    ]
    assert csv_rows(columns) == b"219000001,2001-09-09T01:46:40Z,true\n-1,,false\n,2001-09-09T01:46:40.250Z,\n"
    assert b" ".join(map(json_array, columns)) == (
        b'[219000001,-1,null] ["2001-09-09T01:46:40Z",null,"2001-09-09T01:46:40.250Z"] [true,false,null]'
    )


@given(st.floats(), st.integers(-1, 7))
def test_no_number_outgrows_its_room(value, style):
    assert len(json_array(Column(np.array([value]), style))) < 32
