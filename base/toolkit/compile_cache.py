"""Where compiled kernels are kept between runs.

Numba keys a kernel by its own file alone, so it would keep old code after a change to anything that the kernel calls.
It also needs one folder that it can write, even when everything is compiled already.
"""

import hashlib
import os
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

# Each may import only those before it, so a kernel cannot depend on a later one.
_LAYERS = (*(f"wakeline.{name}" for name in ("base", "models", "stream", "producers", "consumers")), "wakeline")


@cache
def _digest(layer: int) -> str:
    """Of every source in this layer and in those below it, and of the settings that change the machine code."""
    settings = f"{numba.__version__} {numba.config.OPT}"
    digest = hashlib.sha256((_digest(layer - 1) if layer else settings).encode())
    spec = find_spec(_LAYERS[layer])
    assert spec and spec.origin
    folder = Path(spec.origin).parent
    for path in sorted(folder.rglob("*.py")):
        digest.update(f"{path.relative_to(folder)}\0".encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def source_digest(name: str) -> str:
    """Of all that the function of this full name can depend on."""
    layers = (index for index, layer in enumerate(_LAYERS) if name.startswith(f"{layer}."))
    return _digest(next(layers, len(_LAYERS) - 1))


def _private_temporary_folder() -> Path | None:
    """Cached code is run, so it is never taken from a folder that someone else could write to."""
    with suppress(OSError):
        folder = Path(tempfile.gettempdir(), f"wakeline-compiled-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077:
            return folder
    return None


def cache_folders() -> Iterator[Path]:
    beside_the_code = Path(__file__).with_name("__pycache__") / "kernels"
    yield Path(numba.config.CACHE_DIR, "wakeline") if numba.config.CACHE_DIR else beside_the_code
    # Each installation has its own, so that two releases do not keep removing each other's code.
    installation = hashlib.sha256(os.fsencode(beside_the_code)).hexdigest()[:8]
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111 - Path's raises
    if home.is_absolute():
        yield home / "wakeline" / installation
    if private := _private_temporary_folder():
        yield private / installation


class _Files:
    """Reads from any of the folders, and writes to the first that it can."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__name__}{'.checked' if numba.config.BOUNDSCHECK else ''}"
        # Taken on import, so that it is of the code that this process runs, even if the files change later.
        self._current = f"{self._name}-{source_digest(self._name)}"

    def load(self, key: Any) -> Any:
        for folder in cache_folders():
            with suppress(OSError):
                if found := IndexDataCacheFile(str(folder), self._current, None).load(key):
                    return found
        return None

    def save(self, key: Any, data: Any) -> None:
        for folder in cache_folders():
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                IndexDataCacheFile(str(folder), self._current, None).save(key, data)
                for path in folder.glob(f"{self._name}-*"):
                    if not path.name.startswith(self._current):
                        path.unlink(missing_ok=True)
                return


class _Serialiser(CompileResultCacheImpl):
    def __init__(self, function: Callable[..., Any]) -> None:
        """Numba's own looks for a folder, and fails if there is none."""


class KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._name, self._py_func, self._cache_path = repr(function), function, None
        self._impl, self._cache_file = _Serialiser(function), _Files(function)
        self.enable()

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports everything that it could compile with, which takes a fifth of a second."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def _save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:
            self._cache_file.save(self._index_key(signature, result.codegen), self._impl.reduce(result))
