"""Copies a state folder that may be in use. The copy is a state folder."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from wakeline.base.errors import WakelineError
from wakeline.consumers.store import accounts, activities, history, orders, state_folder, tracks
from wakeline.consumers.store.folders import partial_folder, sync
from wakeline.models.errors import ModelError
from wakeline.models.model import MANIFEST, Model

# Each says how far those after it have got, so it must not be the newer copy.
_PARTS = (
    *(state_folder.FILE, history.FILE, activities.FILE, tracks.FILE, f"model/{MANIFEST}"),
    *(layout.file for layout in (*orders.LAYOUTS, accounts.ACCOUNTS)),
)


def _copy_database(source: Path, target: Path) -> None:
    try:
        with closing(sqlite3.connect(source, timeout=10)) as live, closing(sqlite3.connect(target)) as copy:
            live.execute("BEGIN")  # one snapshot, however long the copy takes; and a locked file is an error
            live.execute("SELECT count(*) FROM sqlite_master").fetchall()
            live.backup(copy)
            # Not `quick_check`, which in SQLite 3.40 finds fault with a sound table of the history.
            (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.Error as error:
        raise WakelineError(f"cannot copy {source}: {error}") from error
    if verdict != "ok":
        raise WakelineError(f"cannot copy {source}, which is damaged: {' '.join(verdict.split())}")


def _copy_model(source: Path, target: Path) -> None:
    """A model that is replaced meanwhile is copied again."""
    for is_last in (False, True):
        try:
            shutil.copytree(source, target, ignore=shutil.ignore_patterns(".*"))
            Model.load(target)
            return
        except (ModelError, shutil.Error):
            shutil.rmtree(target)
            if is_last:
                Model.load(source)
                raise


def _parts(state: Path) -> Iterator[Path]:
    for folder in (state, *sorted(state.glob("console-*"))):
        yield from (path.relative_to(state) for name in _PARTS if (path := folder / name).is_file())


def back_up(state: Path, target: Path) -> int:
    """The target appears only when it is whole and on the disk. Gives its size in bytes."""
    if not (parts := list(_parts(state))):
        raise WakelineError(f"{state} is not the state folder of a run or a console")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise WakelineError(f"{target} already exists; give a new folder")
    with partial_folder(target.parent) as work:
        copy = work / "state"
        for part in parts:
            if part.name == MANIFEST:
                _copy_model(state / part.parent, copy / part.parent)
            else:
                (copy / part).parent.mkdir(parents=True, exist_ok=True)
                (_copy_database if part.suffix == ".sqlite" else shutil.copy)(state / part, copy / part)
        shutil.copymode(state, copy)
        paths = list(copy.rglob("*"))
        for path in (*paths, copy):
            sync(path)
        size = sum(path.stat().st_size for path in paths if path.is_file())
        copy.rename(target)
    sync(target.parent)
    return size
