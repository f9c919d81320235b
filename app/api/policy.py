"""The user's say in what is worth an alert, from its flags or keywords. Its files are read again when they change."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from wakeline.base.errors import WakelineError
from wakeline.producers.watch_list import read_watch_list
from wakeline.stream.behaviours.registry import KINDS
from wakeline.stream.policy import Policy
from wakeline.stream.routines.reading import Routines
from wakeline.stream.zones import Zones

logger = logging.getLogger(__name__)


class _File:
    """A change that cannot be read leaves what is in use."""

    def __init__(self, path: Path, read: Callable[[Path], Any]) -> None:
        self._path, self._read = path, read
        self._seen = self._stamp()
        self.content = read(path)
        self.fault: str | None = None

    def _stamp(self) -> tuple[int, int, int]:
        status = self._path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def refresh(self) -> bool:
        try:
            if not self._path.is_file() or (stamp := self._stamp()) == self._seen:  # a pipe can be read only once
                return False
            self._seen = stamp
            self.content, self.fault = self._read(self._path), None
            logger.info("%s has been read again", self._path)
        except FileNotFoundError:  # as it is for a moment when some editors save
            return False
        except (OSError, WakelineError) as error:
            self.fault = f"The change to {self._path.name} is not in use, as {error}"
            logger.warning("%s", self.fault)
        return True


def policy_of(
    budget: float,
    mute: Iterable[str],
    exempt: Iterable[int],
    encoding: str | None,
    zones: Path | None = None,
    watch_list: Path | None = None,
    routines: Path | None = None,
) -> Policy:
    fixed = Policy(budget, frozenset(mute), frozenset(map(int, exempt)))
    if unknown := fixed.muted - set(KINDS):
        raise WakelineError(f"there is no kind of alert called {min(unknown)!r}; the kinds are {', '.join(KINDS)}")
    if not budget > 0:
        raise WakelineError("the budget must be more than 0")
    readers: dict[str, tuple[Path | None, Callable[[Path], Any]]] = {
        "zones": (zones, lambda path: Zones.parse(path.read_bytes())),
        "watch_list": (watch_list, partial(read_watch_list, encoding=encoding)),
        "routines": (routines, lambda path: Routines.parse(path.read_bytes())),
    }
    files = {name: _File(path, read) for name, (path, read) in readers.items() if path}

    def present() -> Policy:
        faults = tuple(file.fault for file in files.values() if file.fault)
        return replace(fixed, **{name: file.content for name, file in files.items()}, faults=faults, changed=changed)

    def changed() -> Policy | None:
        return present() if sum(file.refresh() for file in files.values()) else None

    return present()
