"""Tables that are slow to work out from a package's data. They are made once, and kept beside the compiled code."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from wakeline.base.toolkit.compile_cache import cache_folders, source_digest

Tables = TypeVar("Tables", bound=tuple[Any, ...])


def _load(path: Path) -> Any:
    table = np.asarray(np.load(path, mmap_mode="c"))
    return table.tolist() if table.dtype.kind == "U" else table


def _save(folder: Path, name: str, files: list[str], tables: tuple[Any, ...]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file, table in zip(files, tables, strict=True):
        np.save(partial := folder / f"{os.getpid()}-{threading.get_ident()}-{file}", table)
        partial.replace(folder / file)
    for path in folder.glob(f"{name}-*"):
        if path.name not in files:
            path.unlink(missing_ok=True)


def derived_from(*packages: str) -> Callable[[Callable[[], Tables]], Callable[[], Tables]]:
    """For a function that gives a named tuple of arrays and lists of text.

    It is run again when our sources or those packages change. Any number of threads and processes may ask at once.
    """

    def decorate(make: Callable[[], Tables]) -> Callable[[], Tables]:
        name, kind = f"{make.__module__}.{make.__name__}", make.__annotations__["return"]
        digest = source_digest(name)

        @wraps(make)
        def tables() -> Tables:
            edition = "-".join([name, digest, *map(version, packages)])
            files = [f"{edition}-{field}.npy" for field in kind._fields]
            for folder in cache_folders():
                with suppress(OSError, ValueError, EOFError):
                    return kind(*(_load(folder / file) for file in files))
            made = make()
            for folder in cache_folders():
                with suppress(OSError):
                    _save(folder, name, files, made)
                    break
            return made

        return cache(tables)

    return decorate
