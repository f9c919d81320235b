"""The API for the rules that are made in the console. Each is a GeoJSON feature, as in a `--zones` file."""

import secrets
import threading
import time
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import JSONResponse

from wakeline.base.errors import WakelineError
from wakeline.base.text import iso_time
from wakeline.consumers.console.access import Who
from wakeline.consumers.console.layers import zone_features
from wakeline.consumers.console.period import Period
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.console.trial import try_rule
from wakeline.consumers.console.typed import Body, Geometry, Operator, explaining
from wakeline.consumers.results.geojson import wound
from wakeline.stream.zones import Zones
from wakeline.stream.zones.properties import KNOWN

_MOST_RULES, _MOST_SHOWN = 200, 100
_USUAL_TRIAL_S = 86400


class Rule(Body):
    type: Literal["Feature"] = "Feature"
    geometry: Geometry | None = None
    properties: dict[str, bool | int | float | str | list[int | str] | None]
    operator: Operator | None = None


def _zones(rule: Rule) -> Zones:
    """A map's file has many attributes that are no rules, but a request has none."""
    if unknown := rule.properties.keys() - {"name", *KNOWN}:
        raise WakelineError(f"a rule has no property {min(unknown)!r}; it takes name, {', '.join(KNOWN)}")
    if not str(rule.properties.get("name") or "").strip():
        raise WakelineError("a rule needs a name")
    zones = Zones.of([rule.model_dump()], "rule")
    if not zones.names:
        raise WakelineError("a rule needs an area, a line or a circle, unless it holds everywhere")
    return zones


def rule_routes(console: ConsoleState) -> APIRouter:
    """One rule is tried at a time, since a trial takes a core from scoring."""
    routes, kept, trying = APIRouter(prefix="/api", tags=["rules"]), console.orders.rules, threading.Lock()

    def known(key: str) -> dict[str, Any]:
        if not (found := kept.get(key)):
            raise HTTPException(404, "There is no such rule.")
        return found

    def put(key: str, body: Rule, who: Who, action: str) -> dict[str, Any]:
        operator = who.signature(body.operator)
        with explaining():
            (shown,) = zone_features(_zones(body))
            made = {"words": shown["properties"]["rules"], "operator": operator, "time": iso_time(round(time.time()))}
            kept.put(key, rule := body.model_dump() | made)
        console.changes.add(operator, "rule", action, f"{shown['properties']['name']}: {made['words']}")
        return {"id": key} | rule

    @routes.get("/rules")
    def list_rules() -> list[dict[str, Any]]:
        return kept.all()

    @routes.get("/rules.geojson")
    def export_rules() -> Response:
        """For `--zones`."""
        features = list(map(wound, kept.all()))
        return JSONResponse({"type": "FeatureCollection", "features": features}, media_type="application/geo+json")

    @routes.post("/rules/try")
    def try_on_tracks(body: Rule, period: Period) -> dict[str, Any]:
        """The alerts that it would have raised on the stored tracks, by default in their last day. It makes no rule."""
        latest = console.tracks.latest()
        until = min(latest + 1, period.until or latest + 1)
        since = max(
            until - _USUAL_TRIAL_S if period.since is None else period.since, latest - 86400 * console.tracks.days
        )
        with explaining(), trying:
            breaches = try_rule(console.tracks, _zones(body), since // 1, until)
        counts = {"count": len(breaches), "vessels": len({each["mmsi"] for each in breaches})}
        return counts | {"since": iso_time(since), "until": iso_time(until), "alerts": breaches[:_MOST_SHOWN]}

    @routes.post("/rules", status_code=201)
    def add_rule(body: Rule, who: Who) -> dict[str, Any]:
        """It is live within seconds. Asked for twice, it is made once."""
        present = kept.all()
        for each in present:
            if body.model_dump(exclude={"operator"}).items() <= each.items():
                return each
        if len(present) >= _MOST_RULES:
            raise HTTPException(422, f"There are already {_MOST_RULES} rules, which is the most. A file may have more.")
        return put(secrets.token_hex(6), body, who, "made")

    @routes.put("/rules/{rule}")
    def change_rule(rule: str, body: Rule, who: Who) -> dict[str, Any]:
        return put(known(rule)["id"], body, who, "changed")

    @routes.delete("/rules/{rule}", status_code=204)
    def end_rule(rule: str, who: Who, operator: Operator = "") -> None:
        """Its alerts end."""
        found = known(rule)
        with explaining():
            kept.put(rule, None)
        console.changes.add(
            who.signature(operator), "rule", "ended", f"{found['properties']['name']}: {found.get('words')}"
        )

    return routes
