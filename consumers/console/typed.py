"""What operators type, and programs send. Nothing in a request is passed over."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from wakeline.base.errors import WakelineError
from wakeline.stream.behaviours.registry import KINDS

Kind = Literal[KINDS]  # type: ignore[valid-type]
Operator = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=60),
    Field(description="For the log. It is not used if the console knows who is asking"),
]
Note = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
Comment = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=4000)


class Geometry(Body):
    """As in GeoJSON."""

    type: Literal["Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon"]
    coordinates: list[float] | list[list[float]] | list[list[list[float]]] | list[list[list[list[float]]]]


def refuse_unknown_parameters(request: Request) -> None:
    """Or one that is given twice, of which only the last would count."""
    if not request.query_params:
        return
    described = request.app.openapi()["paths"][request.scope["route"].path][request.method.lower()]
    known = {each["name"]: each["schema"] for each in described.get("parameters", ()) if each["in"] == "query"}
    for name in request.query_params:
        if name not in known:
            raise HTTPException(422, f"There is no parameter {name!r} here. It takes {', '.join(known) or 'none'}.")
        is_list = any(each.get("type") == "array" for each in (known[name], *known[name].get("anyOf", ())))
        if len(request.query_params.getlist(name)) > 1 and not is_list:
            raise HTTPException(422, f"The parameter {name!r} is given twice.")


def invalid_request(request: Request, error: Exception) -> JSONResponse:
    """Without the input, which may be a password, or hold what JSON cannot."""
    assert isinstance(error, RequestValidationError)

    def text(part: object) -> object:
        return part.encode(errors="replace").decode() if isinstance(part, str) else part

    faults = [
        {"type": each["type"], "loc": list(map(text, each["loc"])), "msg": text(each["msg"])} for each in error.errors()
    ]
    return JSONResponse({"detail": faults}, 422)


@contextmanager
def explaining() -> Iterator[None]:
    """Answers with the cause, if what was asked cannot be used or stored."""
    try:
        yield
    except WakelineError as error:
        raise HTTPException(422, f"{str(error)[0].upper()}{str(error)[1:]}.") from error
    except OSError as error:
        raise HTTPException(503, f"It cannot be stored: {error.strerror}.") from error
