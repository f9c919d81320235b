"""The API for activities."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query

from wakeline.consumers.store.activities import Activities, ActivitySearch
from wakeline.stream.activities.registry import ACTIVITIES
from wakeline.stream.text import seconds_of

_NAMES = tuple(activity.name for activity in ACTIVITIES)
Kind = Literal[_NAMES]  # type: ignore[valid-type]


def activity_routes(activities: Activities) -> APIRouter:
    routes = APIRouter(prefix="/api", tags=["activities"])

    @routes.get("/activities")
    def list_activities(
        kind: Kind | None = None,
        mmsi: Annotated[int | None, Query(gt=0, lt=2**30, description="Of either vessel")] = None,
        place: Annotated[str | None, Query(max_length=100, description="Part of a name or a UN/LOCODE")] = None,
        since: Annotated[datetime | None, Query(description="UTC, unless it has a zone")] = None,
        until: datetime | None = None,
        limit: Annotated[int, Query(ge=1, le=5000)] = 200,
        offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    ) -> list[dict[str, Any]]:
        """What vessels did, the latest first."""
        return activities.search(ActivitySearch(kind, mmsi, place, seconds_of(since), seconds_of(until), limit, offset))

    return routes
