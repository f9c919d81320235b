"""A feed's number in the log, which also tells a recording from a live feed."""

import zlib

from wakeline.base.toolkit.compiled import compiled

FILES = "files"  # all the files of one command are one feed
_FILES_ID = zlib.crc32(FILES.encode())
_RECORDED = 0xFFF00000


def feed_id(name: str) -> int:
    number = zlib.crc32(name.encode())
    return number ^ 1 << 31 if number >= _RECORDED else number


def recording_id(digest: int) -> int:
    """For files that share a log with others."""
    return _RECORDED | digest & ~_RECORDED


@compiled
def is_recorded(feed: int) -> bool:
    return feed >= _RECORDED or feed == _FILES_ID


@compiled
def share_tracks(feed: int, other: int) -> bool:
    """Live feeds tell of the same present. A recording has its own time, and so its own tracks."""
    return feed == other or not (is_recorded(feed) or is_recorded(other))
