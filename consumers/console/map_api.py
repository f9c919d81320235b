"""The API for vessels, the map's layers and the status strip."""

import json
import math
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, HTTPException, Path, Query, Response

from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.shoreline import shore_rings

_TILE = 256
_MARGIN = 4 / _TILE  # so that the cut edges of the land lie outside the tile
Degrees = Annotated[float, Query(ge=-3600, le=3600)]


def _json(content: object, **headers: str) -> Response:
    return Response(json.dumps(content, separators=(",", ":")), media_type="application/json", headers=headers)


@lru_cache(1024)
def _land_tile(zoom: int, column: int, row: int) -> list[list[float]]:
    tiles = 2**zoom

    def corner(x: float, y: float) -> tuple[float, float]:
        return x / tiles * 360 - 180, math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * y / tiles))))

    box = *corner(column - _MARGIN, row + 1 + _MARGIN), *corner(column + 1 + _MARGIN, row - _MARGIN)
    rings = []
    for ring in shore_rings(box, 360 / tiles / _TILE):
        xs = (ring[:, 0] + 180) / 360 * tiles - column
        ys = (1 - np.arcsinh(np.tan(np.radians(ring[:, 1]))) / math.pi) / 2 * tiles - row
        rings.append((np.stack([xs, ys], axis=1) * _TILE).round(1).ravel().tolist())
    return rings


def map_routes(console: ConsoleState) -> APIRouter:
    routes = APIRouter(prefix="/api", tags=["picture"])

    @routes.get("/status")
    def get_status() -> dict[str, Any]:
        """Feeds, model, lag and outputs. Numeric times are seconds since 1970."""
        return console.full_status()

    @routes.get("/vessels")
    def list_vessels(west: Degrees = -180, south: Degrees = -90, east: Degrees = 180, north: Degrees = 90) -> Response:
        """The vessels heard in the last hour, as one array for each field."""
        return _json(console.picture.vessels(west, south, east, north))

    @routes.get("/layers")
    def get_layers() -> Response:
        """The zones as GeoJSON, and the learned traffic as cells of latitude, longitude, course and speed."""
        return Response(console.layers, media_type="application/json")

    @routes.get("/land/{zoom}/{column}/{row}")
    def get_land(zoom: Annotated[int, Path(ge=0, le=18)], column: int, row: int) -> Response:
        """A map tile's land, as rings of x, y in pixels."""
        if not (0 <= column < 2**zoom and 0 <= row < 2**zoom):
            raise HTTPException(404, "There is no such tile.")
        return _json(_land_tile(zoom, column, row), **{"Cache-Control": "private, max-age=86400"})

    return routes
