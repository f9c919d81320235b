"""Folders that one process at a time may use, and folders that are built in secret and shown only when whole."""

import fcntl
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from wakeline.base.errors import WakelineError

_PARTIAL = re.compile(r"\.partial-[a-z0-9_]{8}")  # as `tempfile` names it


@contextmanager
def opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def sync(path: Path) -> None:
    """A file's content, or a folder's names."""
    with opened(path) as descriptor:
        os.fsync(descriptor)


@contextmanager
def locked(folder: Path, command: str) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise WakelineError(f"another {command} is using {folder}; give this one its own --state") from None
        yield


def _remove_abandoned(parent: Path) -> None:
    for path in (path for path in parent.iterdir() if _PARTIAL.fullmatch(path.name)):
        with suppress(OSError), opened(path) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(path)


@contextmanager
def partial_folder(parent: Path) -> Iterator[Path]:
    """A temporary folder. It is locked while its process lives, so those that killed ones left are known and removed.

    A file system that cannot lock folders keeps them.
    """
    parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        with opened(parent) as gate:
            with suppress(OSError):  # shared: the gate is only shut to those who remove
                fcntl.flock(gate, fcntl.LOCK_SH)
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=".partial-", dir=parent)))
            with suppress(OSError):
                fcntl.flock(stack.enter_context(opened(path)), fcntl.LOCK_EX)
                fcntl.flock(gate, fcntl.LOCK_EX)
                _remove_abandoned(parent)
        yield path
