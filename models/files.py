"""Writes files safely, and names what they hold."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from wakeline.base.toolkit.arrays import Table


def replace_file(path: Path, content: bytes, mode: int = 0o666) -> None:
    """A crash leaves either the old file or the new."""
    partial = path.with_name(f".{path.name}.partial")
    with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def digest_of(arrays: Mapping[str, Table]) -> str:
    digest = hashlib.sha256()
    for name, array in arrays.items():
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()[:12]
