"""What holds of every behaviour."""

import ast
import json
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import jsonschema
import numpy as np
import pytest

from tests.stream.examples import POLICIES, TRAFFIC
from tests.stream.scenes import bystander, changes, lives
from tests.traffic import log_of, together
from wakeline.stream.activities.registry import ACTIVITIES
from wakeline.stream.alerts.schema import SCHEMA
from wakeline.stream.behaviours.detected import DARK_VESSEL, NOT_SEEN
from wakeline.stream.behaviours.registry import BEHAVIOURS, BY_NAME, KINDS
from wakeline.stream.engine import Engine
from wakeline.stream.excuses.table import EXCUSES, EXEMPT, MUTED

ROOT = Path(__file__).parents[3]
each_kind = pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in (DARK_VESSEL.name, NOT_SEEN.name)])


def log_for(kind):
    return log_of(together(*TRAFFIC[kind], bystander(4)))


def about(kind, alerts):
    return [alert for alert in alerts if alert["data"]["about"] == kind and alert["data"]["evidence"]]


def source_of(name, folder="behaviours"):
    return (ROOT / "stream" / folder / f"{name.replace('-', '_')}.py").read_text()


@each_kind
def test_it_is_told_in_a_sentence_with_evidence_and_its_episode_ends(model, kind):
    alerts = Engine(model, POLICIES[kind]).process(log_for(kind)).alerts
    assert about(kind, alerts)
    for alert in alerts:
        data = alert["data"]
        jsonschema.validate(json.loads(json.dumps(alert, allow_nan=False)), SCHEMA)
        assert re.fullmatch(r"[A-Z].*[^.]\.", data["summary"]) and not re.search(r"\b(nan|inf|None)\b", data["summary"])
        assert data["kind"] == data["findings"][0] and set(data["findings"]) <= {data["kind"], *data["related"]}
    assert all(changes(life) == ["raised", *["updated"] * (len(life) - 2), "cleared"] for life in lives(alerts))


@each_kind
def test_it_is_the_same_after_a_restart_at_any_point(model, kind):
    log, store, alerts = log_for(kind), {}, []
    for batch in np.array_split(log, 25):
        engine = Engine(model, POLICIES[kind])
        engine.restore(filter(None, store.values()))
        alerts += engine.process(batch).alerts
        store |= engine.take_changes()
    assert alerts == Engine(model, POLICIES[kind]).process(log).alerts


@each_kind
def test_it_is_found_whatever_else_is_muted(model, kind):
    alone = replace(POLICIES[kind], muted=frozenset(KINDS) - {kind})
    first, second = (about(kind, Engine(model, each).process(log_for(kind)).alerts) for each in (POLICIES[kind], alone))
    assert (first[0]["time"], first[0]["data"]["evidence"]) == (second[0]["time"], second[0]["data"]["evidence"])


@each_kind
def test_muted_or_exempt_it_is_counted(model, kind):
    log = log_for(kind)
    muted = Engine(model, replace(POLICIES[kind], muted=frozenset({kind}))).process(log)
    assert muted.excused[kind, "muted"] >= 1 and not any(kind in alert["data"]["findings"] for alert in muted.alerts)
    exempt = Engine(model, replace(POLICIES[kind], exempt=frozenset(log["mmsi"].tolist()))).process(log)
    if BY_NAME[kind].kind.of_area:
        assert about(kind, exempt.alerts)
    else:
        assert exempt.excused[kind, "exempt"] >= 1 and not exempt.alerts


def fields_written(source):
    targets = (node for node in ast.walk(ast.parse(source)) if isinstance(getattr(node, "ctx", None), ast.Store))
    paths = (ast.unparse(node).split(".") for node in targets if isinstance(node, ast.Attribute))
    return {path[1] for path in paths if path[0] == "track"}


@each_kind
def test_it_knows_nothing_of_the_others_or_of_excuses_and_writes_only_its_own_state(kind):
    assert not re.search(
        r"import.*(behaviours|excuses|alerts\.(episodes|judging))|from.*\.(behaviours|excuses)\b", source_of(kind)
    )
    assert not fields_written(source_of(kind))


@pytest.mark.parametrize("activity", ACTIVITIES, ids=lambda activity: activity.name)
def test_an_activity_writes_only_what_it_publishes(activity):
    assert fields_written(source_of(activity.name, "activities")) == set(activity.publishes)


def thresholds(source):
    """Each name that is given a plain number, with its value and its line."""
    for node in ast.parse(source).body:
        if isinstance(node, ast.Assign):
            names, values = (getattr(each, "elts", [each]) for each in (node.targets[0], node.value))
            for name, value in zip(names, values, strict=False):
                if len(names) == len(values) and re.fullmatch(r"[-\d_. *]+", ast.unparse(value)):
                    yield name.id, eval(ast.unparse(value)), node.lineno


@each_kind
def test_each_threshold_says_where_it_came_from(kind):
    """On its own line, or above its paragraph. A limit on room, named MOST, is no threshold."""
    lines = source_of(kind).splitlines()
    for name, _, number in thresholds(source_of(kind)):
        above = "\n".join(lines[: number - 1]).rpartition("\n\n")[2]
        assert "#" in lines[number - 1] or re.search("(?m)^#", above) or name.startswith("_MOST_"), name


def test_a_name_has_one_value():
    values = defaultdict(set)
    for path in (
        path for folder in ("base", "stream", "producers/sequencing") for path in (ROOT / folder).rglob("*.py")
    ):
        for name, value, _ in thresholds(path.read_text()):
            values[name.lstrip("_")].add(value)
    assert {name for name, found in values.items() if len(found) > 1} == {"CODE", "VERSION"}


def test_no_excuse_but_the_users_own_covers_what_a_vessel_says_of_itself():
    spoken = {"aground", "not-under-command", "distress"}
    grounds = [ground for excuse in EXCUSES if excuse not in (MUTED, EXEMPT) for ground in excuse.grounds]
    assert not spoken & {kind for ground in grounds for kind in f"{ground.notes} {ground.counts}".split()}


def test_codes_and_gravities_are_unique():
    for values in (
        [each.code for each in EXCUSES],
        *zip(*((each.kind.code, each.kind.gravity) for each in BEHAVIOURS), strict=True),
    ):
        assert len(set(values)) == len(values)
