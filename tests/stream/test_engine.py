"""The engine is a pure function of its log."""

import json

import jsonschema
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import traffic
from tests.stream.scenes import told
from wakeline.models.detector.examples import Observer
from wakeline.stream.alerts.schema import SCHEMA
from wakeline.stream.core.stored import LAYOUT_KEY
from wakeline.stream.engine import ALL_STEPS, Engine
from wakeline.stream.log.wire import Batch, NewerBatch, UnreadableBatch, decode_batch, split

LOG = traffic.log_of(traffic.eventful_traffic(4))


@pytest.fixture(scope="module")
def whole(model):
    return Engine(model, None, ALL_STEPS, keep_minutes=True).process(LOG)


def test_one_report_at_a_time_gives_the_same_output(model, whole):
    engine = Engine(model, None, ALL_STEPS, keep_minutes=True)
    assert told([engine.process(LOG[row : row + 1]) for row in range(len(LOG))]) == told([whole])


@pytest.mark.parametrize("partitions", [2, 12])
def test_so_do_any_partitions(model, whole, partitions):
    alerts = [alert for part in split(LOG, partitions) for alert in Engine(model).process(part).alerts]
    assert sorted(alerts, key=str) == sorted(whole.alerts, key=str)


def test_only_changed_tracks_are_checkpointed():
    engine = Engine()
    engine.process(LOG[:2000])
    assert len(engine.take_changes().keys() - {LAYOUT_KEY}) == engine.active_tracks > 5
    engine.process(LOG[2000:][LOG[2000:]["mmsi"] > 0][:1])
    assert len(engine.take_changes()) == 1


def test_thousands_of_vessels_may_start_and_end_at_once():
    crowd = [traffic.sail(219000001 + n, [(2, 10, 0)], lat=n / 100 - 20) for n in range(4000)]
    assert len(traffic.score(*crowd).tracks) == 4000


def test_step_bits_are_the_networks_and_the_tracks_are_the_papers_mean(model):
    output = traffic.score(traffic.circling(), model=model)
    on_the_minute = output.steps[output.steps["time"] % 60 == 0]
    values = Observer(model.traffic).observe(output.minutes, output.minutes["active"]).values
    assert on_the_minute["dbn_bits"] == pytest.approx(model.steps.bits(values), rel=1e-5)
    assert output.tracks["dbn_bits"][0] == pytest.approx(
        -np.log2(np.mean(2.0 ** -output.steps["dbn_bits"].astype(float)))
    )


def test_alerts_fit_their_schema_and_every_episode_ends(whole):
    episodes = {}
    for alert in whole.alerts:
        jsonschema.validate(json.loads(json.dumps(alert, allow_nan=False)), SCHEMA)
        assert alert["data"]["since"] <= alert["time"]
        episodes.setdefault(alert["data"]["episode"], []).append(alert["type"].rpartition(".")[2])
    assert len({alert["id"] for alert in whole.alerts}) == len(whole.alerts) > 5
    assert all(life == ["raised", *["updated"] * (len(life) - 2), "cleared"] for life in episodes.values())


@given(st.integers(0, 3000), st.integers(0, 255))
def test_a_damaged_record_is_refused_or_its_reports_are_whole(place, byte):
    record = bytearray(Batch(LOG[:100]).encode())
    record[place % len(record)] = byte
    try:
        reports = decode_batch(bytes(record)).reports
    except (NewerBatch, UnreadableBatch):
        return
    assert reports.tobytes() == LOG[:100].tobytes()


def test_a_record_with_an_impossible_position_is_refused():
    reports = LOG[LOG["mmsi"] > 0][:3]
    reports["lat"][1] = 1e9
    with pytest.raises(UnreadableBatch):
        decode_batch(Batch(reports).encode())
