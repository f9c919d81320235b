"""What the user may say about how their files are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # our name for a field, to the file's
    date_order: str | None = None
    idle_timeout_s: float = 120.0
    kafka_security: Mapping[str, Any] = field(default_factory=dict, repr=False)
