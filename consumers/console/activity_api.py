"""The API for activities."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from wakeline.consumers.console.period import Period
from wakeline.consumers.store.activities import Activities, ActivitySearch
from wakeline.consumers.store.tracks import Tracks
from wakeline.stream.activities.registry import ACTIVITIES

ACTIVITY_KINDS = tuple(activity.name for activity in ACTIVITIES)
Kind = Literal[ACTIVITY_KINDS]  # type: ignore[valid-type]
_NO_LIMIT = -1
Mmsi = Annotated[int, Field(ge=0, lt=2**30)]


def activity_routes(activities: Activities, tracks: Tracks) -> APIRouter:
    routes = APIRouter(prefix="/api", tags=["activities"])

    @routes.get("/activities")
    def list_activities(
        period: Period,
        kind: Kind | None = None,
        mmsi: Annotated[
            list[Mmsi] | None, Query(max_length=100, description="Of either vessel; repeat it for more")
        ] = None,
        q: Annotated[str, Query(max_length=100, description="Part of either's name or number")] = "",
        place: Annotated[str | None, Query(max_length=100, description="Part of a name or a UN/LOCODE")] = None,
        limit: Annotated[int, Query(ge=1, le=5000)] = 200,
        offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    ) -> list[dict[str, Any]]:
        """What vessels did, the latest first."""
        if q.strip():
            mmsi = [each["mmsi"] for each in tracks.search(q, _NO_LIMIT) if not mmsi or each["mmsi"] in mmsi]
            if not mmsi:
                return []
        return activities.search(ActivitySearch(kind, mmsi, place, period.since, period.until, limit, offset))

    return routes
