import json
import shutil

import numpy as np
import pytest

from tests import traffic
from wakeline.archive import file_log
from wakeline.learning.training import gather_lessons, train_model
from wakeline.models.errors import ModelError, TooLittleTraffic
from wakeline.models.model import BUDGETS, Model
from wakeline.models.network.variables import STEP_VARIABLES
from wakeline.producers.sequencing.sorting import SortedMessages
from wakeline.producers.weather import Weather


def test_a_saved_model_scores_the_same(model, model_folder):
    ship = traffic.circling()
    assert traffic.score(ship, model=Model.load(model_folder)).alerts == traffic.score(ship, model=model).alerts != []


def test_each_variable_of_motion_depends_on_its_past(model):
    assert {(variable.follows, variable.name) for variable in STEP_VARIABLES if variable.follows} <= set(
        model.steps.arcs()
    )


def test_a_larger_budget_never_raises_the_threshold(model):
    limits = [model.limit("motion", budget) for budget in BUDGETS]
    assert limits == sorted(limits, reverse=True)
    assert limits[0] > model.limit("motion", 1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "manifest.json").unlink(), "no readable model"),
        (lambda folder: next(folder.glob("*.npz")).write_bytes(b"PK"), "is damaged"),
        (
            lambda folder: (folder / "manifest.json").write_text(
                json.dumps({"format": "wakeline-model", "version": 2})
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
    messages = traffic.normal_traffic(12)
    hours = traffic.START + 3600.0 * np.arange(20)
    values = np.full((20, 5), np.nan)
    values[:, 0] = np.arange(20) % 2 * 30
    messages["sog"][(messages["time"] - traffic.START) // 3600 % 2 == 1] /= 2
    model = train_model([file_log(SortedMessages([messages]), weather=Weather(hours, values))])
    assert ("wind", "speed") in model.steps.arcs()
    assert not [arc for arc in model.steps.arcs() if arc[1] == "wind" and arc[0] != "hour"]
