import time

import pytest

from wakeline.base.text import iso_seconds, iso_time


@pytest.fixture
def far_from_greenwich(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("text", [iso_time(90.5), "1970-01-01 00:01:30.5", "1970-01-01T02:01:30.5+02:00"])
def test_a_time_is_utc_unless_it_names_a_zone(far_from_greenwich, text):
    assert iso_seconds(text) == 90.5
