"""The `since` and `until` of a request."""

from datetime import datetime
from typing import Annotated, NamedTuple

from fastapi import Depends, HTTPException, Query
from pydantic import TypeAdapter, ValidationError

from wakeline.base.text import rest_of, seconds_of

_MOMENT = TypeAdapter(datetime)


class Span(NamedTuple):
    since: float | None
    until: float | None


def _seconds(name: str, text: str | None) -> float | None:
    try:
        return seconds_of(_MOMENT.validate_python(text)) if text else None
    except ValidationError:
        raise HTTPException(422, f"{name} must be a date or a time, such as 2024-03-07 or 2024-03-07T11:35.") from None


def _span(
    since: Annotated[
        str | None, Query(max_length=40, description="A date or a time; UTC, unless it has a zone")
    ] = None,
    until: Annotated[str | None, Query(max_length=40, description="The whole of that day or minute counts")] = None,
) -> Span:
    start, end = _seconds("since", since), _seconds("until", until)
    if until and end is not None:
        end += rest_of(until)
    if start is not None and end is not None and start > end:
        raise HTTPException(422, "The period ends before it begins.")
    return Span(start, end)


Period = Annotated[Span, Depends(_span)]
