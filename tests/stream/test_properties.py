"""What holds of the engine for any traffic."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numba
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.stream.generated import LOGS, POLICIES, ZONES, traffic
from tests.stream.scenes import A, beacon, box, bystander, changes, geojson, lives, told
from tests.traffic import START, log_of, sail, together
from wakeline.base.toolkit.compiled import kernel
from wakeline.models.model import Model
from wakeline.stream.core.stored import LAYOUT_KEY
from wakeline.stream.engine import ALL_STEPS, Engine
from wakeline.stream.policy import Policy
from wakeline.stream.zones import Zones

# Two tracks of one MMSI, of which the first is lost, and is kept only if something stands on it.
TWINS = (
    sail(A, [(5, 8, 90)], every=20, seed=1),
    sail(A, [(5, 8, 270), (400, 0, 90)], every=20, seed=1, start=START + 41),
)


@pytest.fixture(scope="module")
def learned(request):
    return Model.load(Path(os.environ["MODEL"])) if numba.config.BOUNDSCHECK else request.getfixturevalue("model")


@settings(max_examples=150)
@given(LOGS, POLICIES)
def test_every_episode_is_raised_once_and_clears(learned, log, policy):
    alerts = Engine(learned, policy).process(log).alerts
    assert len({alert["id"] for alert in alerts}) == len(alerts)
    for life in lives(alerts):
        assert changes(life) == ["raised", *["updated"] * (len(life) - 2), "cleared"]
        assert life[0]["data"]["since"] <= life[0]["time"] <= life[-1]["time"]


@settings(max_examples=150)
@given(traffic(unique_by=lambda ship: ship["mmsi"][0]).map(log_of), st.lists(ZONES, max_size=3), ZONES)
@example(log=log_of(together(*TWINS, bystander(24))), zones=[], added=box(-0.1, 0.1, severity="info"))
def test_adding_a_zone_changes_no_other_alert(learned, log, zones, added):
    """Where transmitters share an MMSI, a row that a zone keeps may change which episode a finding joins."""

    def alerts(*zones):
        return Engine(learned, Policy(zones=Zones.parse(geojson(*zones)))).process(log).alerts

    own = {alert["id"] for alert in alerts(added) if alert["data"]["kind"] == "zone" and added not in zones}
    assert [alert for alert in alerts(added, *zones) if alert["id"] not in own] == alerts(*zones)


@settings(max_examples=60)
@given(LOGS, POLICIES, st.lists(st.floats(0, 1), max_size=6), st.booleans())
def test_output_is_the_same_for_any_batches_and_restarts(learned, log, policy, cuts, restarting):
    def new_engine():
        return Engine(learned, policy, ALL_STEPS, keep_minutes=True)

    store, outputs, engine = {}, [], new_engine()
    for batch in np.split(log, sorted(int(cut * len(log)) for cut in cuts)):
        if restarting:
            engine = new_engine()
            engine.restore(reversed([state for state in store.values() if state]))
        outputs.append(engine.process(batch))
        store |= engine.take_changes()
    assert told(outputs) == told([new_engine().process(log)])
    assert {key for key, state in store.items() if state} <= {LAYOUT_KEY}


@settings(max_examples=60)
@given(LOGS, POLICIES, st.lists(st.floats(0, 1), max_size=6), st.integers(1, 3), st.integers(2, 4))
def test_output_is_the_same_on_any_cores(learned, log, policy, cuts, cores_before, cores_after):
    first, *rest = np.split(log, sorted(int(cut * len(log)) for cut in cuts))
    before, after = (Engine(learned, policy, ALL_STEPS, cores=cores) for cores in (cores_before, cores_after))
    outputs = [before.process(first)]
    after.restore(filter(None, before.take_changes().values()))
    with patch("wakeline.stream.engine._WORTH_THREADS", 0):
        outputs += after.process_all(rest)
    assert told(outputs) == told([Engine(learned, policy, ALL_STEPS).process(log)])


def test_open_alerts_outlast_the_growth_of_the_fleet():
    crowd = [sail(A + n, [(3, 12, 90)], lat=n / 10 - 30, start=START + 120) for n in range(1, 600)]
    (life,) = lives(Engine().process(log_of(together(beacon(10), *crowd))).alerts)
    assert changes(life)[-1] == "cleared" and {alert["data"]["kind"] for alert in life} == {"distress"}


@settings(max_examples=60)
@given(LOGS, POLICIES)
def test_an_activity_opens_once_and_closes_under_the_same_id(learned, log, policy):
    changes_of = {}
    for event in Engine(learned, policy).process(log).activities:
        changes_of.setdefault(event["data"]["activity"], []).append(event["type"].rpartition(".")[2])
        assert event["data"]["start"] <= (event["data"]["end"] or event["time"]) <= event["time"]
    assert all(life in (["opened"], ["opened", "closed"]) for life in changes_of.values())


def test_a_zone_added_at_a_restart_leaves_the_open_alerts_alone():
    log, reef, policy = log_of(sail(A, [(90, 12, 90)])), box(0.05, 0.4, name="Reef"), Policy()
    before = Engine(None, replace(policy, zones=Zones.parse(geojson(reef))))
    after = Engine(None, replace(policy, zones=Zones.parse(geojson(box(5, 6), reef))))
    before.process(log[: len(log) // 2])
    after.restore(before.take_changes().values())
    rest = before.process(log[len(log) // 2 :]).alerts
    assert rest == after.process(log[len(log) // 2 :]).alerts != []


def test_they_hold_with_bounds_checks_on(request):
    if numba.config.BOUNDSCHECK:
        with pytest.raises(IndexError):
            kernel(lambda values: values[1])(np.zeros(1))
        return
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "MODEL": str(request.getfixturevalue("model_folder"))}
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", __file__], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout[-3000:]
