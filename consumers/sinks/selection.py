"""Which alerts an output takes, as the end of its address says: `#severity=critical&kinds=distress,aground`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from wakeline.base.errors import WakelineError
from wakeline.stream.alerts.kinds import SEVERITIES
from wakeline.stream.behaviours.registry import KINDS

_ENDING = re.compile(r"#(\w+=[^#@/]*)$")  # another `#` may be of a password or a chat's channel


@dataclass(frozen=True)
class Selection:
    severity: str = SEVERITIES[0]  # the least
    kinds: frozenset[str] = frozenset()  # with none, all

    def takes(self, data: Mapping[str, Any]) -> bool:
        """An episode keeps its highest severity and all the kinds it has had, so once taken it is taken to its end."""
        return SEVERITIES.index(data["severity"]) >= SEVERITIES.index(self.severity) and (
            not self.kinds or not self.kinds.isdisjoint((data["kind"], *data["related"]))
        )


def split_selection(url: str, severity: str) -> tuple[str, Selection]:
    """The address without it. `severity` holds unless it gives another."""
    if not (ending := _ENDING.search(url)):
        return url, Selection(severity)
    kinds: set[str] = set()
    for name, _, value in (each.partition("=") for each in unquote(ending[1]).lower().split("&")):
        if name == "severity":
            severity = value
        elif name == "kinds":
            kinds.update(kind.strip() for kind in value.split(","))
        else:
            raise WakelineError("after its # an output's address takes only severity= and kinds=")
    if severity not in SEVERITIES:
        raise WakelineError(f"an output's severity must be one of {', '.join(SEVERITIES)}, not {severity!r}")
    if unknown := kinds - set(KINDS):
        raise WakelineError(f"there is no kind of alert called {min(unknown)!r}; there are {', '.join(KINDS)}")
    return url[: ending.start()], Selection(severity, frozenset(kinds))
