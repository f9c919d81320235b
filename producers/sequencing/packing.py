"""Dataclasses as bytes that describe themselves, so that they are read back by field name. No pickle."""

import json
import math
import struct
from dataclasses import fields, is_dataclass
from functools import cache, lru_cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
import zstandard
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import restored

State = TypeVar("State")
_SIZE = struct.Struct("<Q")
_AS_ARRAYS_FROM = 1000  # a larger dictionary of tuples of numbers is written as arrays, which is much quicker


@cache
def _hints(kind: type) -> dict[str, Any]:
    hints = get_type_hints(kind, include_extras=True)
    return {field.name: hints[field.name] for field in fields(kind)}


@cache
def _described(dtype: np.dtype) -> str:
    return json.dumps(dtype_to_descr(dtype), separators=(",", ":"))


@lru_cache(64)
def _dtype(described: str) -> np.dtype:
    return descr_to_dtype(json.loads(described))


def _written(value: Any, tables: list[Table]) -> Any:
    if isinstance(value, np.ndarray):
        tables.append(value)
        return len(tables) - 1
    if is_dataclass(value):
        members = {name: getattr(value, name) for name in _hints(value.__class__)}
        return {name: _written(each, tables) for name, each in members.items() if getattr(each, "size", 1)}
    if isinstance(value, dict):
        if len(value) > _AS_ARRAYS_FROM and isinstance(next(iter(value.values())), tuple):
            keys, values = np.array(list(value)), np.array(list(value.values()))
            return {"keys": _written(keys, tables), "values": _written(values, tables)}
        return [[_written(key, tables), _written(each, tables)] for key, each in value.items()]
    if isinstance(value, list | tuple | set):
        return [_written(each, tables) for each in (sorted(value) if isinstance(value, set) else value)]
    return value.item() if isinstance(value, np.generic) else value


def _read(value: Any, hint: Any, tables: list[Table]) -> Any:
    origin, parts = get_origin(hint), get_args(hint)
    if hint == Table:
        return tables[value]
    if origin is Annotated:
        return tables[value] if tables[value].dtype == parts[1].dtype else restored(tables[value], parts[1])
    if is_dataclass(hint) and isinstance(hint, type):
        return hint(**{name: _read(value[name], part, tables) for name, part in _hints(hint).items() if name in value})
    if origin is dict and isinstance(value, dict):
        columns = (
            each.astype(kind).tolist() for each, kind in zip(tables[value["values"]].T, get_args(parts[1]), strict=True)
        )
        return dict(zip(tables[value["keys"]].tolist(), zip(*columns, strict=True), strict=True))
    if origin is dict:
        return {_read(key, parts[0], tables): _read(each, parts[1], tables) for key, each in value}
    if origin is tuple:
        return tuple(_read(each, part, tables) for each, part in zip(value, parts, strict=True))
    return origin(_read(each, parts[0], tables) for each in value) if origin else hint(value)


def flattened(state: Any) -> Table:
    """A copy of it, in bytes.

    A field is a number, text, a dataclass, an array, or a list, tuple, set or dictionary of those.
    An array of records is declared `Annotated[Table, ItsRecord]`. An empty one is left to the field's default.
    """
    tables: list[Table] = []
    notes = _written(state, tables)
    layouts = [(_described(table.dtype), table.shape) for table in tables]
    head = json.dumps([notes, layouts], separators=(",", ":")).encode()
    memory = (np.ascontiguousarray(table).reshape(-1).view(np.uint8) for table in tables)
    return np.concatenate([np.frombuffer(_SIZE.pack(len(head)) + head, np.uint8), *memory])


def compressed(flat: Table) -> bytes:
    return zstandard.ZstdCompressor(1, write_checksum=True).compress(flat.data)


def pack(state: Any) -> bytes:
    return compressed(flattened(state))


def unpack(kind: type[State], data: bytes, most_bytes: int = 1 << 33) -> State:
    """A field that was not stored takes its default. Raises ValueError if the bytes are damaged."""
    try:
        if not 0 < zstandard.frame_content_size(data) <= most_bytes:
            raise ValueError("its size is wrong")
        plain = zstandard.decompress(data)
        at, tables = _SIZE.size + _SIZE.unpack_from(plain)[0], []
        notes, layouts = json.loads(plain[_SIZE.size : at])
        for described, shape in layouts:
            dtype, count = _dtype(described), math.prod(shape)
            memory = np.frombuffer(plain, np.uint8, count * dtype.itemsize, at)
            tables.append(np.frombuffer(memory.copy(), dtype).reshape(shape))
            at += len(memory)
        return _read(notes, kind, tables)
    except (zstandard.ZstdError, struct.error, LookupError, TypeError) as error:
        raise ValueError(str(error)) from error
