from tests.stream.scenes import A, lives, rules
from tests.stream.traffic.signals import checked, episodes, without
from tests.traffic import LAT, START, sail
from wakeline.archive import Archive
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.messages import MESSAGE
from wakeline.producers.reading import ReadOptions
from wakeline.stream.engine import Engine


def test_three_transmitters_that_come_and_go_are_one_conflict():
    second = without(sail(A, [(420, 8, 0)], lat=LAT - 9, lon=-60, start=START + 10), 30, 300)
    third = sail(A, [(100, 0, 0)], lat=10, lon=140, start=START + 3620)
    assert episodes(sail(A, [(420, 12, 90)]), second, third) == [(A, "identity-conflict", "warning")]


def test_in_real_traffic_the_numbers_are_right_and_only_true_conflicts_are_raised(shared_data):
    found = set()
    for name in ("socal-2018-06-01_04.csv.gz", "us-2020-01-01-first-4h.csv.gz"):
        archive, engine = Archive([str(shared_data / "traffic" / name)], ReadOptions(), None), Engine(None, rules())
        alerts = [alert for log in archive.log() for alert in engine.process(log).alerts]
        alerts = checked(alerts, joined(list(archive.messages), MESSAGE))
        warnings = [alert for alert in alerts if alert["data"]["severity"] != "info"]
        found |= {(life[0]["data"]["mmsi"], life[0]["data"]["episode"]) for life in lives(warnings)}
    assert sorted(mmsi for mmsi, _ in found) == [303457000, 338182085, 338189586, 366614000, 368059550, 379867543]
