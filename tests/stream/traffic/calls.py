from tests.stream.scenes import rules, seconds
from tests.traffic import START, score
from wakeline.archive import Archive
from wakeline.consumers.fields import activity_rows
from wakeline.producers.reading import ReadOptions
from wakeline.stream.engine import Engine

HOUSTON = {"lat": 29.74, "lon": -95.2}
ARRIVING, LEAVING = [(10, 8, 270), (6, (8, 0), 270)], [(6, (0, 8), 90), (240, 12, 135)]


def done(*ships, zones=(), kind=None):
    rows = activity_rows(score(*ships, policy=rules(*zones)).activities)
    return [row for row in rows if row["mmsi"] != 219700001 and kind in (None, row["kind"])]


def minutes(row):
    return [round((seconds(row[name]) - START) / 60) for name in ("start", "end")]


def activities_in(path):
    engine, archive = Engine(None, rules()), Archive([str(path)], ReadOptions(), None)
    return activity_rows(event for log in archive.log() for event in engine.process(log).activities)
