"""The API for routines."""

import secrets
import time
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import JSONResponse
from pydantic import Field, StringConstraints

from wakeline.base.text import iso_time, seconds_of
from wakeline.base.vessel_classes import GROUPS
from wakeline.consumers.console import proposals
from wakeline.consumers.console.access import Who
from wakeline.consumers.console.alert_api import known_episode
from wakeline.consumers.console.proposals import Feature
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.console.typed import Body, Geometry, Kind, Operator, explaining
from wakeline.consumers.results.geojson import wound
from wakeline.stream.routines.reading import MAX_ROUTINES, VERSION, Routines

Group = Literal[GROUPS]  # type: ignore[valid-type]
_MOST_SHOWN = 100
_OF_CLASS = ("ship_types", "max_length")


class Routine(Body):
    """What is not given is as the console proposes for the episode. With none, give `kinds` and a `geometry`."""

    episode: str | None = Field(None, max_length=40)
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)] | None = None
    kinds: list[Kind] | None = None
    geometry: Geometry | None = Field(None, description="GeoJSON: a polygon, or a point with a `radius`")
    radius: float | None = Field(None, gt=0, description="In metres")
    ship_types: list[Group] | None = Field(None, min_length=1)
    max_length: float | None = Field(None, gt=0)
    mmsi: int | None = Field(None, gt=0, lt=2**30, description="This ship alone, in place of a class")
    zone_rule: int | None = Field(None, gt=0, lt=2**32, description="As a `zone` alert gives it")
    until: datetime | None = Field(None, description="By default, for good")
    operator: Operator | None = None


def _feature(console: ConsoleState, body: Routine) -> Feature:
    episode = body.episode and proposals.with_track(console.history, known_episode(console, body.episode))
    proposed = proposals.proposal_for([episode]) if episode else {"properties": {}}
    given = body.model_dump(exclude_unset=True, exclude={"geometry", "operator"})
    replaced = _OF_CLASS if body.mmsi else ("mmsi",) if body.ship_types else ()
    properties = {"name": "Routine"} | proposed["properties"] | dict.fromkeys(replaced) | given
    properties["until"] = body.until and iso_time(seconds_of(body.until) or 0)
    kept = {name: value for name, value in properties.items() if value is not None}
    geometry = body.geometry.model_dump() if body.geometry else proposed.get("geometry")
    return {"type": "Feature", "geometry": geometry, "properties": kept}


def routine_text(routine: Feature) -> str:
    given = routine["properties"]
    whose = f"MMSI {given['mmsi']}" if "mmsi" in given else ", ".join(given.get("ship_types", ["any vessel"]))
    lasting = f"until {given['until']}" if "until" in given else "for good"
    return f"{given.get('name', 'Routine')} ({', '.join(given['kinds'])}; {whose}; {lasting})"


def routine_routes(console: ConsoleState) -> APIRouter:
    routes, kept = APIRouter(prefix="/api", tags=["routines"]), console.orders.routines

    def with_counts() -> list[Feature]:
        counts = dict(
            map(tuple, console.history.database.ask("SELECT routine, count(*) FROM routines GROUP BY routine"))
        )
        return [
            each | {"properties": each["properties"] | {"excused": counts.get(each["id"], 0)}} for each in kept.all()
        ]

    @lru_cache(1)
    def offers(last_verdict: int, routines: tuple[str, ...]) -> list[Feature]:
        return proposals.offers(console.history, Routines.of(kept.all()))

    @routes.get("/routines")
    def list_routines() -> list[Feature]:
        """GeoJSON features. `excused` counts the episodes that each has made notes of."""
        return with_counts()

    @routes.get("/routines.geojson")
    def export_routines() -> Response:
        """For `--routines`."""
        collection = {"type": "FeatureCollection", "version": VERSION, "features": list(map(wound, with_counts()))}
        return JSONResponse(collection, media_type="application/geo+json")

    @routes.get("/routines/proposed")
    def list_proposed() -> list[Feature]:
        """Where several like warnings have been marked false."""
        ((last_verdict,),) = console.history.database.ask("SELECT max(id) FROM verdicts")
        with explaining():
            return offers(last_verdict, tuple(each["id"] for each in kept.all()))

    @routes.post("/routines/try")
    def try_routine(body: Routine) -> dict[str, Any]:
        """The routine that this would make, and the past warnings that it would have made notes of. It makes none."""
        with explaining():
            feature = _feature(console, body)
            routines = Routines.of([feature])
        excused = [
            {name: each[name] for name in ("episode", "found", "mmsi", "vessel", "kind", "position", "verdict")}
            for each in proposals.warnings_near(console.history, routines, feature["properties"]["kinds"])
            if proposals.would_excuse(
                routines, each, each.get("other_mmsi") and console.tracks.vessel(each["other_mmsi"])
            )
        ]
        excused.sort(key=lambda each: each["verdict"] != "confirmed")
        confirmed = sum(each["verdict"] == "confirmed" for each in excused)
        return {"routine": feature, "count": len(excused), "confirmed": confirmed, "alerts": excused[:_MOST_SHOWN]}

    @routes.post("/routines", status_code=201)
    def add_routine(body: Routine, who: Who) -> Feature:
        """From now on, such findings are notes. Asked for twice, it is made once."""
        operator, key, present = who.signature(body.operator), secrets.token_hex(6), kept.all()
        with explaining():
            feature = _feature(console, body)
            Routines.of([feature])
            for each in present:
                terms = {
                    name: value for name, value in each["properties"].items() if name not in ("id", "operator", "time")
                }
                if (each["geometry"], terms) == (feature["geometry"], feature["properties"]):
                    return each
            if len(present) >= MAX_ROUTINES:
                raise HTTPException(422, f"There are already {MAX_ROUTINES:,} routines, which is the most.")
            if (expires := seconds_of(body.until)) is not None and expires <= time.time():
                raise HTTPException(422, "That routine would already have ended.")
            feature["properties"] |= {"id": key, "operator": operator, "time": iso_time(round(time.time()))}
            kept.put(key, feature | {"expires": expires})
        console.changes.add(operator, "routine", "made", routine_text(feature))
        return {"id": key} | feature

    @routes.delete("/routines/{routine}", status_code=204)
    def end_routine(routine: str, who: Who, operator: Operator = "") -> None:
        if not (found := kept.get(routine)):
            raise HTTPException(404, "There is no such routine.")
        with explaining():
            kept.put(routine, None)
        console.changes.add(who.signature(operator), "routine", "ended", routine_text(found))

    return routes
