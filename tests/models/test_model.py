import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests import traffic
from wakeline.archive import file_log
from wakeline.learning.training import gather_lessons, train_model
from wakeline.models.dbn.variables import STEP_VARIABLES
from wakeline.models.errors import ModelError, TooLittleTraffic
from wakeline.models.model import STARTER_FOLDER, Model, starter_model
from wakeline.models.scorer import BUDGETS, at_budget
from wakeline.models.summary.variables import SUMMARY_INDEX
from wakeline.producers.sequencing.sorting import SortedMessages
from wakeline.producers.weather import Weather


def test_a_saved_model_scores_the_same(model, model_folder):
    ship = traffic.circling()
    assert traffic.score(ship, model=Model.load(model_folder)).alerts == traffic.score(ship, model=model).alerts != []


def test_each_variable_of_motion_depends_on_its_past(model):
    assert {(parent, variable.name) for variable in STEP_VARIABLES for parent in variable.follows} <= set(
        model.steps.arcs()
    )


def test_a_larger_budget_never_raises_the_threshold(model):
    for levels in (*model.calibration["motion"], *starter_model().calibration["motion"]):
        limits = [at_budget(levels, budget) for budget in BUDGETS]
        assert limits == sorted(limits, reverse=True)
        assert limits[0] > limits[-1]


def test_the_starter_is_small_and_holds_no_place_or_vessel():
    starter = starter_model()
    assert sum(file.stat().st_size for file in STARTER_FOLDER.iterdir()) < 3_000_000
    assert not (
        starter.has_area or len(starter.traffic.keys) or len(starter.traffic.routines) or len(starter.chart.keys)
    )
    assert starter.summary.labels(SUMMARY_INDEX["start_lat"]) == ["unknown"]


def test_a_folder_named_starter_comes_before_the_shipped_one(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Model.load(Path("starter")).id == starter_model().id
    model.save(Path("starter"))
    assert Model.load(Path("starter")).id == model.id


def test_a_model_of_version_1_keeps_its_area_and_takes_the_rest_from_the_starter(tmp_path):
    folder = Path(__file__).with_name("version-1-model")
    old, manifest = Model.load(folder), json.loads((folder / "manifest.json").read_text())
    assert (old.id, old.facts["area"]) == (manifest["id"], manifest["traffic"]["area"])
    assert old.manifest()["summary_network"] == manifest["summary_network"]
    later = {"start": traffic.START + 3 * 86400}
    assert traffic.score(traffic.sail(219800001, [(70, 12, 90)], seed=1, **later), model=old).alerts == []
    stopping = traffic.sail(219800001, [(40, 12, 90), (4, (12, 3), 90), (30, 3, 90)], every=300, **later)
    alerts = traffic.score(stopping, model=old).alerts
    assert "where most large ships make" in alerts[0]["data"]["summary"]
    assert not alerts[0]["data"]["outside_model_area"]
    old.save(tmp_path)
    assert traffic.score(stopping, model=Model.load(tmp_path)).alerts[0]["id"] == alerts[0]["id"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "manifest.json").unlink(), "no readable model"),
        (lambda folder: next(folder.glob("*.npz")).write_bytes(b"PK"), "is damaged"),
        (
            lambda folder: (folder / "manifest.json").write_text(
                json.dumps({"format": "wakeline-model", "version": 99})
            ),
            "newer Wakeline",
        ),
    ],
)
def test_a_model_that_cannot_be_used_says_why(model_folder, tmp_path, spoil, cause):
    spoil(shutil.copytree(model_folder, tmp_path / "model"))
    with pytest.raises(ModelError, match=cause):
        Model.load(tmp_path / "model")


def test_another_programs_manifest_is_not_overwritten(model, tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    with pytest.raises(ModelError, match="choose another folder"):
        model.save(tmp_path)


def test_one_ship_is_too_little():
    with pytest.raises(TooLittleTraffic, match="1 vessels"):
        train_model([[traffic.log_of(traffic.circling())]])


def test_a_long_archive_is_thinned_to_whole_tracks():
    log = traffic.log_of(traffic.normal_traffic(24))
    whole, thinned = gather_lessons([[log]]), gather_lessons([np.array_split(log, 20)], max_minutes=5000)
    assert 0 < len(thinned.minutes) <= 5000 < len(whole.minutes)
    assert (
        thinned.minutes[["mmsi", "time"]].tolist()
        == whole.minutes[np.isin(whole.minutes["mmsi"], thinned.tracks["mmsi"])][["mmsi", "time"]].tolist()
    )


def test_weather_that_slows_ships_becomes_their_parent():
    ships = [
        traffic.sail(
            219000001 + n, [(55, 12 - n % 2 * 6, 90)], start=traffic.START + n % 18 * 3600, lat=40 + n / 9, seed=n
        )
        for n in range(72)
    ]
    messages, hours = traffic.together(*ships), traffic.START + 3600.0 * np.arange(20)
    values = np.full((20, 5), np.nan)
    values[:, 0] = np.arange(20) % 2 * 30
    model = train_model([file_log(SortedMessages([messages]), weather=Weather("wind", hours, values))])
    assert {("wind", "speed"), ("wind", "earlier_speed")} & set(model.steps.arcs())
    assert not [arc for arc in model.steps.arcs() if arc[1] == "wind" and arc[0] != "hour"]


def test_a_model_of_version_2_opens_whole_and_has_no_routes():
    folder = Path(__file__).with_name("version-2-model")
    old, manifest = Model.load(folder), json.loads((folder / "manifest.json").read_text())
    assert (manifest["version"], old.id, len(old.routes.points)) == (2, manifest["id"], 0)
    later = {"start": traffic.START + 3 * 86400}
    assert traffic.score(traffic.sail(219800001, [(70, 12, 90)], seed=1, **later), model=old).alerts == []
    against = traffic.sail(219800001, [(20, 12, 270)], lon=traffic.LON + 0.2, **later)
    assert "wrong-way" in traffic.score(against, model=old).alerts[-1]["data"]["findings"]
    assert traffic.raised(traffic.score(traffic.circling(**later), model=old))
