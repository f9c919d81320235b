"""What the releases kept in files of their own, where the picture now has one state. It is read once, and removed."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table, take
from wakeline.base.toolkit.records import restored
from wakeline.producers.messages import Chunk, Message
from wakeline.producers.sequencing.lost_contact import Heard
from wakeline.producers.sequencing.register import VERSION, from_arrays
from wakeline.stream.log.feeds import is_recorded
from wakeline.stream.log.migration import up_to_date

logger = logging.getLogger(__name__)

_JOURNAL_VERSION = 2


def read_arrays(path: Path) -> dict[str, Table]:
    """None of them, if it is missing or was left unfinished."""
    try:
        with path.open("rb") as file:
            return dict(np.load(file, allow_pickle=False))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        logger.warning("%s cannot be read, and is passed over: %s", path, error)
        return {}


def _journal_files(folder: Path, kind: str) -> Iterator[tuple[int, Mapping[str, Table]]]:
    for path in sorted(folder.glob(f"*.{kind}")):
        if arrays := read_arrays(path):
            if arrays["version"] > _JOURNAL_VERSION:
                raise WakelineError(f"{path} has format {arrays['version']}, which needs a newer Wakeline")
            yield int(path.stem), arrays


def left_logs(journal: Path, after: int) -> list[tuple[int, Table]]:
    """Rows that a killed `run` had not yet stored, each lot with its number."""
    return [(number, up_to_date(arrays["log"])) for number, arrays in _journal_files(journal, "log") if number > after]


def left_held(journal: Path) -> list[Chunk]:
    """What a killed process was still putting in order."""
    chunks = []
    for feed, arrays in {str(arrays["feed"]): arrays for _, arrays in _journal_files(journal, "held")}.items():
        messages = restored(arrays["messages"], Message)
        messages = take(messages, np.argsort(messages["time"], kind="stable"))
        chunks.append(Chunk(feed, messages, live=True, stopping=True, arrival=float(arrays["arrival"])))
    return chunks


def left_contacts(folder: Path) -> dict[int, Heard]:
    """When each feed was last heard."""
    feeds = {}
    for path in sorted(folder.glob("*.json")):
        with suppress(OSError, ValueError, KeyError):
            note = json.loads(path.read_text())
            feeds[int(path.stem)] = note["known"], note["at"]
    return feeds


def left_vessels(register: Mapping[str, Table], most: int) -> Iterator[dict[str, Table]]:
    """The live vessels of a register that files shared, as registers of at most so many."""
    if register:
        spots, vessels = from_arrays(register)
        rows = np.flatnonzero([not is_recorded(feed) for feed in vessels["feed"].tolist()])
        for start in range(0, len(rows), most):
            some = {"spots": take(spots, rows[start:][:most]), "vessels": take(vessels, rows[start:][:most])}
            yield {name: register[name] for name in register.keys() & {"areas"}} | some | {"version": np.array(VERSION)}


def remove_left(folder: Path, *patterns: str) -> None:
    for path in (path for pattern in patterns for path in folder.glob(pattern)):
        path.unlink()
    with suppress(OSError):
        folder.rmdir()
