"""What the user may say about how their files are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from wakeline.base.errors import WakelineError
from wakeline.producers.formats.archives import units, vocabulary
from wakeline.producers.formats.timetext import DATE_ORDERS


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # our name for a field, to the file's
    date_order: str | None = None
    idle_timeout_s: float = 120.0
    kafka_security: Mapping[str, Any] = field(default_factory=dict, repr=False)
    encoding: str | None = None
    speed_unit: str | None = None
    time_zone: str | None = None  # of a table's times that state none, and of any that give only its abbreviation

    def __post_init__(self) -> None:
        if self.columns.keys() - vocabulary.COLUMNS.keys() or not all(self.columns.values()):
            raise WakelineError(f"--column takes FIELD=NAME, where FIELD is one of {', '.join(vocabulary.COLUMNS)}")
        if self.date_order and self.date_order not in DATE_ORDERS:
            raise WakelineError(f"--date-order takes one of {', '.join(DATE_ORDERS)}")
        if self.speed_unit and not units.factor("sog", self.speed_unit):
            raise WakelineError("--speed-unit takes knots, tenths, km/h, m/s or mph")
        if self.time_zone and not units.zone_of(self.time_zone):
            raise WakelineError("--time-zone takes an offset or a place, such as UTC+8 or Europe/Oslo")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise WakelineError(f"--encoding takes a name such as cp1252 or utf-16, not {self.encoding!r}") from None
