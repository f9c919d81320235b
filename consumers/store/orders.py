"""What officers have added to the policy in the console: vessels to watch, routines and rules."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import redis

from wakeline.base.errors import WakelineError
from wakeline.consumers.store.kept_list import Entry, KeptList, Layout
from wakeline.consumers.store.shelves import InFolder, Shelf
from wakeline.stream import watch_list
from wakeline.stream.policy import Policy
from wakeline.stream.routines.reading import Routines
from wakeline.stream.zones import Zones

logger = logging.getLogger(__name__)

ShelfOf = Callable[[str], Shelf]  # in Redis, by a list's name
_FEATURE = ("geometry", "properties")
_WATCH_LIST = Layout("watch-list", "vessels", "mmsi", ("note",))
LAYOUTS = (
    _WATCH_LIST,
    Layout("routines", "features", "id", _FEATURE),
    Layout("rules", "features", "id", _FEATURE),
)


def kept_list(layout: Layout, folder: Path | None, shelf_of: ShelfOf | None) -> KeptList:
    """In the folder, in Redis, or in both."""
    shared = shelf_of(layout.name) if shelf_of else None
    if folder:
        return KeptList(layout, InFolder(folder / layout.file, 0o600 if layout.is_secret else 0o666), shared)
    assert shared
    return KeptList(layout, shared)


def watched_in(folder: Path) -> list[int]:
    """The MMSIs on the console's watch list. A damaged file is left for its owner to set aside."""
    return [each["mmsi"] for each in KeptList(_WATCH_LIST, InFolder(folder / _WATCH_LIST.file, owner=False)).all()]


def _joined(given: Policy, vessels: list[Entry], routines: list[Entry], rules: list[Entry]) -> Policy:
    added = (watch_list.Entry(each["mmsi"], note=each["note"], added=True) for each in vessels)
    return replace(
        given,
        watch_list=watch_list.WatchList((*given.watch_list.entries, *added)),
        routines=given.routines + Routines.of(routines),
        zones=given.zones + Zones.of(rules, "rule"),
    )


class Orders(NamedTuple):
    vessels: KeptList  # each has mmsi, name, note, operator and time
    routines: KeptList  # these two hold GeoJSON features
    rules: KeptList

    @classmethod
    def kept_in(cls, folder: Path | None, shelf_of: ShelfOf | None = None) -> "Orders":
        return cls(*map(partial(kept_list, folder=folder, shelf_of=shelf_of), LAYOUTS))

    def joined_to(self, given: Policy) -> Policy:
        """The policy with these, now and as they change."""
        lists = [each.all() for each in self]

        def present() -> Policy:
            try:
                return replace(_joined(given, *lists), changed=changed)
            except WakelineError as error:  # as when a file has been edited by hand
                faults = (*given.faults, f"The console's routines and rules are not in use, as {error}")
                return replace(_joined(given, lists[0], [], []), faults=faults, changed=changed)

        def changed() -> Policy | None:
            nonlocal given, lists
            try:
                now_lists = [each.all() for each in self]
            except (redis.RedisError, OSError, WakelineError) as error:
                logger.debug("Keeping the console's lists as they were: %s", error)
                now_lists = lists
            now_given = given.changed()
            if now_given is None and now_lists == lists:
                return None
            given, lists = now_given or given, now_lists
            return present()

        return present()
