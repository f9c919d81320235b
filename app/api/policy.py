"""The user's say in what is worth an alert, from its flags or keywords."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from wakeline.base.errors import WakelineError
from wakeline.producers.watch_list import WatchListFile
from wakeline.stream.behaviours.registry import KINDS
from wakeline.stream.policy import Policy
from wakeline.stream.zones import Zones


def policy_of(
    budget: float,
    mute: Iterable[str],
    exempt: Iterable[int],
    zones: Path | None,
    watch_list: Path | None,
    encoding: str | None,
) -> Policy:
    policy = Policy(
        budget, frozenset(mute), frozenset(map(int, exempt)), Zones.parse(zones.read_bytes() if zones else None)
    )
    if unknown := policy.muted - set(KINDS):
        raise WakelineError(f"there is no kind of alert called {min(unknown)!r}; the kinds are {', '.join(KINDS)}")
    if not budget > 0:
        raise WakelineError("the budget must be more than 0")
    if not watch_list:
        return policy
    file = WatchListFile(watch_list, encoding)
    return replace(policy, watch_list=file.watch_list, changed_watch_list=file.changed)
