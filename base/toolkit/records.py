"""Declares the rows of structured arrays as classes, from which their dtypes follow.

Compiled code gets a row by reference and reads its fields as attributes, which the class lets mypy check.
"""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Self, cast, get_args, get_origin, get_type_hints

import numpy as np

from wakeline.base.toolkit.arrays import Table

f4 = Annotated[float, "<f4"]
f8 = Annotated[float, "<f8"]
u1 = Annotated[int, "<u1"]
u2 = Annotated[int, "<u2"]
u4 = Annotated[int, "<u4"]
u8 = Annotated[int, "<u8"]
i1 = Annotated[int, "<i1"]
i2 = Annotated[int, "<i2"]
i4 = Annotated[int, "<i4"]
i8 = Annotated[int, "<i8"]


def _is_record(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, Record)


def _dtype(hint: Any) -> np.dtype:
    if get_origin(hint) is not Annotated:
        return hint.dtype if _is_record(hint) else np.dtype({bool: "?"}[hint])
    _, element, *shape = get_args(hint)
    return np.dtype((element.dtype if _is_record(element) else element, tuple(shape)))


class Record:
    """A field is a `bool`, one of the numbers above, another record, or `Annotated[Table, element, *shape]`.

    Its default is the value that the class gives it, or else zero. Fields of base classes come first.
    """

    dtype: ClassVar[np.dtype]
    _hints: ClassVar[dict[str, Any]]
    _nested: ClassVar[dict[str, Any]]
    _defaults: ClassVar[Table]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        cls._hints = {name: hint for name, hint in hints.items() if get_origin(hint) is not ClassVar}
        cls.dtype = np.dtype([(name, _dtype(hint)) for name, hint in cls._hints.items()])
        cls._nested = {name: hint for name, hint in cls._hints.items() if _is_record(hint)}
        cls._defaults = np.zeros(1, cls.dtype)
        for name, hint in cls._hints.items():
            if _is_record(hint) or hasattr(cls, name):
                cls._defaults[name] = hint._defaults if _is_record(hint) else getattr(cls, name)

    @classmethod
    def table(cls, rows: int) -> Table:
        return np.repeat(cls._defaults.view(f"V{cls.dtype.itemsize}"), rows).view(cls.dtype)

    @classmethod
    def blank(cls) -> Self:
        """One row, for compiled code. Python sets its fields by name, through `fields`."""
        return cast(Self, cls.table(1)[0])

    @classmethod
    def span(cls, name: str) -> range:
        """The bytes of a row that hold this field."""
        dtype, offset = cast(Any, cls.dtype.fields)[name]
        return range(offset, offset + dtype.itemsize)

    @classmethod
    def read_bytes(cls, memory: Table) -> Self:
        return cls.read(np.ndarray((), cls.dtype, np.ascontiguousarray(memory)))

    @classmethod
    def read(cls, row: Any) -> Self:
        """A row's values as attributes, for Python."""
        return cls._of(row.item())

    @classmethod
    def _of(cls, values: tuple[Any, ...]) -> Self:
        record = cls()
        vars(record).update(zip(cls._hints, values, strict=True))
        for name, nested in cls._nested.items():
            setattr(record, name, nested._of(getattr(record, name)))
        return record


def fields(row: Record) -> Any:
    """A row made for compiled code, as Python sees it: `fields(row)["name"]`."""
    return row


def composed(name: str, base: type[Record], parts: Mapping[str, type[Record]]) -> type[Record]:
    """A record with a nested one added under each of these names."""
    return type(name, (base,), {"__annotations__": dict(parts)})


def leaves(table: Table, prefix: str = "") -> Iterator[tuple[str, Table]]:
    for name in table.dtype.names or ():
        if table[name].dtype.names is None:
            yield prefix + name, table[name]
        else:
            yield from leaves(table[name], f"{prefix}{name}.")


def restored(stored: Table, record: type[Record], renamed: Mapping[str, str] | None = None) -> Table:
    """Rows of an earlier layout, field by name. A field that is new, or has another shape, takes its default.

    `renamed` leads from earlier names to today's. A nested field is named `outer.inner`.
    """
    table = record.table(len(stored))
    targets = dict(leaves(table))
    for name, values in leaves(stored):
        target = targets.get((renamed or {}).get(name, name))
        if target is not None and target.shape == values.shape:
            target[...] = values
    return table
