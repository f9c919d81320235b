import time

from wakeline.monitoring.metrics import STALLED_S, Metrics


def test_a_process_has_stalled_when_any_of_its_loops_has(monkeypatch):
    metrics, later = Metrics("worker"), time.monotonic() + 2 * STALLED_S
    metrics.working("picture")
    monkeypatch.setattr(time, "monotonic", lambda: later)
    metrics.working()
    assert metrics.is_stalled
    metrics.working("picture")
    assert not metrics.is_stalled
