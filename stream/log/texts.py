"""A safety text in a row. It lies in the fields that otherwise name the vessel, at six bits to a letter."""

from typing import Annotated, Any

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.toolkit.records import Record
from wakeline.stream.log.copying import copy_text
from wakeline.stream.log.records import CALL_SIGN_BYTES, DESTINATION_BYTES, NAME_BYTES

_SIZES = {"name": NAME_BYTES, "call_sign": CALL_SIGN_BYTES, "destination": DESTINATION_BYTES}
_BYTES = sum(_SIZES.values())
MOST_LETTERS = _BYTES * 8 // 6
_ALPHABET = "@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_ !\"#$%&'()*+,-./0123456789:;<=>?"


class Text(Record):
    name: Annotated[Any, f"S{NAME_BYTES}"]
    call_sign: Annotated[Any, f"S{CALL_SIGN_BYTES}"]
    destination: Annotated[Any, f"S{DESTINATION_BYTES}"]


def packed_text(text: str) -> dict[str, bytes]:
    """By field. One that is too long ends in three dots."""
    text = text.upper()
    text = text if len(text) <= MOST_LETTERS else f"{text[: MOST_LETTERS - 3]}..."
    bits = sum(_ALPHABET.find(letter) % 64 << 6 * place for place, letter in enumerate(text))
    rest, fields = bits.to_bytes(_BYTES, "little"), {}
    for field, size in _SIZES.items():
        fields[field], rest = rest[:size], rest[size:]
    return fields


def text_in(name: bytes, call_sign: bytes, destination: bytes) -> str:
    parts = zip((name, call_sign, destination), _SIZES.values(), strict=True)
    bits = int.from_bytes(b"".join(part.ljust(size, b"\0") for part, size in parts), "little")
    return "".join(_ALPHABET[bits >> 6 * place & 63] for place in range(MOST_LETTERS)).rstrip("@")


@compiled
def copy_whole_text(target: Any, source: Any) -> None:
    copy_text(target.name, source.name)
    copy_text(target.call_sign, source.call_sign)
    copy_text(target.destination, source.destination)


@compiled
def _mixed(digest: int, part: Table) -> int:
    for index in range(len(part)):
        digest = (digest * 257 + part[index]) % 4_294_967_291
    return digest


@compiled
def text_digest(row: Any) -> int:
    return _mixed(_mixed(_mixed(0, row.name), row.call_sign), row.destination)
