import pandas as pd
import pytest

import wakeline
from tests.stream.scenes import lives, rules
from wakeline.archive import Archive
from wakeline.producers.reading import ReadOptions
from wakeline.stream.engine import Engine


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("538004030_drift_1.ais", [("drift", "16:47")]),
        ("219165000_ssc_1.ais", []),
        # Labelled "not drifting" by a rule that starts at 1 kn, it stopped from 12 kn and drifted 9 NM in 12 hours.
        ("212123000_drift_1.ais", [("not-under-command", "16:53")]),
        ("karin-hoej-collision.csv", [("collision-risk", "02:25")]),
        ("golden-ray-capsize.csv", [("sudden-stop", "05:41")]),
        ("dali-allision.csv", [("sudden-stop", "05:35")]),
        ("fitzgerald-collision.csv", [("collision-risk", "16:26")]),
    ],
)
def test_real_incidents_by_the_rules_alone(shared_data, name, expected):
    engine, archive = Engine(None, rules()), Archive([str(shared_data / "incidents" / name)], ReadOptions(), None)
    firsts = [life[0] for life in lives(alert for log in archive.log() for alert in engine.process(log).alerts)]
    assert [
        (alert["data"]["kind"], alert["time"][11:16]) for alert in firsts if alert["data"]["severity"] != "info"
    ] == expected


def test_the_golden_ray_with_no_type_or_size(shared_data):
    reports = pd.read_csv(shared_data / "incidents" / "golden-ray-capsize.csv")
    alerts = wakeline.score(reports.drop(columns=["VesselType", "Length", "Width"]), model="starter").alerts
    assert (alerts.kind[0], alerts.severity[0], f"{alerts.time[0]:%H:%M}") == ("sudden-stop", "warning", "05:41")
