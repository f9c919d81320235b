import pytest

from tests.stream.scenes import A, changed, changes, lives, rules
from tests.stream.traffic.casualties import found, stopping
from tests.traffic import sail, score


@pytest.mark.parametrize(
    ("status", "kind", "urgency"), [(2, "not-under-command", "warning"), (6, "aground", "critical")]
)
def test_a_status_is_urgent_when_it_changes(status, kind, urgency):
    ship = stopping(10)
    assert found(changed(ship, slice(62, None), status=status)) == [(kind, urgency)]
    assert found(changed(ship, slice(100, None), status=status)) == [(kind, urgency)]
    assert found(changed(ship, status=status)) == [(kind, "info")]
    assert found(changed(ship[70:], status=status)) == [(kind, "warning" if urgency == "critical" else "info")]
    assert found(changed(ship[70:], slice(20, 21), status=status)) == []
    assert found(changed(ship, slice(20, 21), status=status)) == []


def test_a_status_that_is_forgotten_at_full_speed_becomes_a_note():
    ship = changed(sail(A, [(180, 12, 90)]), slice(20, None), status=2)
    first, second = lives(score(ship, policy=rules()).alerts)
    assert [(changes(life), life[0]["data"]["severity"]) for life in (first, second)] == [
        (["raised", "cleared"], "warning"),
        (["raised", "cleared"], "info"),
    ]
