"""Finds the files in folders and zips, and undoes their compression. Content decides, never the file's name."""

import bz2
import gzip
import io
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from isal import igzip, isal_zlib

from wakeline.base.errors import WakelineError

MAX_NESTING = 3
MAX_EXPANSION = 500  # real AIS expands 5 to 30 times
_FREE_BYTES = 1 << 26  # any file may expand to this much
_PIECE_BYTES, _PACKED_PIECE_BYTES = 1 << 16, 1 << 12
_GZIP = 16 + zlib.MAX_WBITS

Opener = Callable[[], AbstractContextManager[IO[bytes]]]
Expander = Callable[[IO[bytes]], Any]


@dataclass(frozen=True)
class Member:
    name: str
    open: Opener  # from the start, decompressed
    named: bool  # by the user, so that it must be readable; a folder or zip may hold other things too


def _unzstd(stream: IO[bytes]) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(stream, "zstd")


_DECOMPRESSORS: dict[bytes, Expander] = {
    b"\x1f\x8b": igzip.open,
    b"BZh": bz2.open,
    b"\x28\xb5\x2f\xfd": _unzstd,
}


def check_expansion(name: str, size: int, expanded: int) -> None:
    if expanded > max(_FREE_BYTES, size * MAX_EXPANSION):
        raise WakelineError(f"{name} expands more than {MAX_EXPANSION} times, so it is not AIS data")


def _whole_gzip_parts(stream: IO[bytes]) -> int:
    """How many bytes are in the first parts that pass their checksums. Logs that grow are made of many."""
    part, sound, size = zlib.decompressobj(_GZIP), 0, 0
    with suppress(zlib.error):
        while data := part.unused_data or stream.read(_PACKED_PIECE_BYTES):
            part = zlib.decompressobj(_GZIP) if part.eof else part
            size += len(part.decompress(data))
            sound = size if part.eof else sound
    return sound


class _Beginning(io.RawIOBase):
    """So many bytes of a stream."""

    def __init__(self, stream: Any, size: int) -> None:
        self._read, self._left = getattr(stream, "read1", stream.read), size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read(min(len(buffer), _PIECE_BYTES, self._left)) if self._left else b""
        self._left -= len(data)
        buffer[: len(data)] = data
        return len(data)


class _Unpacker:
    def __init__(self, size: int, on_damage: Callable[[str], None]) -> None:
        self._size, self._on_damage = size, on_damage
        self._declared = 0

    def _read_through(self, name: str, outer: Opener, expand: Expander) -> tuple[int, Exception | None]:
        """How many bytes it gives, and the fault that stops it."""
        size = 0
        try:
            with outer() as packed:
                stream = expand(packed)
                while data := getattr(stream, "read1", stream.read)(_PIECE_BYTES):
                    check_expansion(name, self._size, size := size + len(data))
        except (EOFError, OSError, zlib.error, isal_zlib.error, zipfile.BadZipFile) as error:  # type: ignore[misc]
            return size, error
        return size, None

    def _guarded(self, name: str, outer: Opener, expand: Expander) -> Opener:
        """It is checked first: after a damaged byte comes plausible nonsense, which only the checksum gives away."""
        size, fault = self._read_through(name, outer, expand)
        if fault and expand is igzip.open:  # the slower one gives every byte before a cut
            return self._guarded(name, outer, gzip.open)
        if isinstance(fault, EOFError) or "Truncated" in str(fault):
            self._on_damage(f"{name} is cut short ({fault}); what came before that was read")
        elif fault:
            with outer() as packed:
                size = _whole_gzip_parts(packed) if expand is gzip.open else 0
            kept = f"only its first {size:,} bytes, which pass their checksum, were" if size else "none of it was"
            self._on_damage(f"{name} is damaged ({fault}) at a place that is not known, so {kept} read")

        @contextmanager
        def opener() -> Iterator[IO[bytes]]:
            with outer() as stream:
                yield io.BufferedReader(_Beginning(expand(stream), size))

        return opener

    def unpack(self, member: Member, depth: int = 0) -> Iterator[Member]:
        with member.open() as stream:
            magic = stream.read(4)
        expand = next((expand for start, expand in _DECOMPRESSORS.items() if magic.startswith(start)), None)
        if not expand and magic != b"PK\x03\x04":
            yield member
        elif depth == MAX_NESTING:
            raise WakelineError(f"{member.name} is compressed more than {MAX_NESTING} layers deep")
        elif expand:
            inner = Member(member.name, self._guarded(member.name, member.open, expand), member.named)
            yield from self.unpack(inner, depth + 1)
        else:
            yield from self._unzip(member, depth)

    def _unzip(self, member: Member, depth: int) -> Iterator[Member]:
        try:
            with seekable(member) as stream, zipfile.ZipFile(stream) as archive:
                if "[Content_Types].xml" in archive.namelist():
                    raise WakelineError(f"{member.name} is a workbook or document; save it as CSV")
                self._declared += sum(entry.file_size for entry in archive.infolist())
                check_expansion(member.name, self._size, self._declared)
                for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
                    if not entry.is_dir() and not _is_hidden(Path(entry.filename)):
                        name = f"{member.name}:{entry.filename}"
                        opener = self._guarded(name, _entry_opener(archive, entry), lambda stream: stream)
                        yield from self.unpack(Member(name, opener, False), depth + 1)
        except zipfile.BadZipFile as error:
            raise WakelineError(f"{member.name} is a damaged or unfinished zip file: {error}") from error


def _entry_opener(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Opener:
    def opener() -> IO[bytes]:
        try:
            return archive.open(entry)
        except RuntimeError as error:  # encrypted, or a method that Python lacks
            raise WakelineError(f"cannot unzip {entry.filename}: {error}") from error

    return opener


@contextmanager
def seekable(member: Member) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        stream = stack.enter_context(member.open())
        if not stream.seekable():
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            stream = copy
        yield stream


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in path.parts)


def _file_members(path: Path, name: str, named: bool, on_damage: Callable[[str], None]) -> Iterator[Member]:
    return _Unpacker(path.stat().st_size, on_damage).unpack(Member(name, lambda: path.open("rb"), named))


def stream_members(stream: IO[bytes], name: str, on_damage: Callable[[str], None]) -> Iterator[Member]:
    """A pipe can be read only once, and a format may need a second look, so it is kept on disk meanwhile."""
    with tempfile.NamedTemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.flush()
        yield from _file_members(Path(copy.name), name, True, on_damage)


def members(path: Path, on_damage: Callable[[str], None]) -> Iterator[Member]:
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.is_file() and not _is_hidden(file.relative_to(path)):
                yield from _file_members(file, str(file), False, on_damage)
    elif path.is_file():
        yield from _file_members(path, str(path), True, on_damage)
    elif path.exists():
        with path.open("rb") as pipe:
            yield from stream_members(pipe, str(path), on_damage)
    else:
        raise WakelineError(f"there is no file or folder called {path}")
