"""Disks that fill up, lose power and rot."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from deploy.tools import program
from tests.processes import COMMAND

_COPY_WHEN_SYNCED = r"""
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

int fsync(int descriptor) {
    char link[64], path[4096] = "", copy[8192], part[8200];
    sprintf(link, "/proc/self/fd/%d", descriptor);
    if (readlink(link, path, sizeof path - 1) < 0 || !strstr(path, ".sqlite")) return 0;
    if (strstr(path, "-journal")) return 0; /* SQLite deletes it, and syncs the folder, as it turns to WAL */
    sprintf(copy, "%s%s", getenv("SYNCED_FOLDER"), strrchr(path, '/'));
    sprintf(part, "%s.part", copy);
    int target = open(part, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    for (off_t at = 0; sendfile(target, descriptor, &at, 1 << 30) > 0;) {}
    close(target);
    return rename(part, copy);
}

int fdatasync(int descriptor) { return fsync(descriptor); }
"""


def only_what_is_synced(folder):
    """The environment of a process whose databases are copied to the folder as they are synced.

    Once it is killed, the folder is what a power cut is sure to leave.
    """
    folder.mkdir()
    library = folder.with_suffix(".so")
    compiling = [program("cc"), "-shared", "-fPIC", "-x", "c", "-", "-o", library]
    subprocess.run(compiling, input=_COPY_WHEN_SYNCED, text=True, check=True)
    return os.environ | {"LD_PRELOAD": str(library), "SYNCED_FOLDER": str(folder)}


class SmallDisk:
    """A file system that only processes started with `command` see at `path`. The test sees it at `outside`."""

    def __init__(self, path, holder):
        self.path, self.outside = path, Path(f"/proc/{holder}/root{path}")
        self.command = "nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials", *COMMAND

    def fill(self):
        with suppress(OSError), (self.outside / "filler").open("ab", buffering=0) as filler:
            while filler.write(bytes(4096)):
                pass
        assert not shutil.disk_usage(self.outside).free

    def make_room(self):
        (self.outside / "filler").unlink()


@contextmanager
def small_disk(path):
    path.mkdir()
    script = 'mount -t tmpfs -o size=32m small "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine lets no process mount a file system of its own")
        yield SmallDisk(path, holder.pid)


def spoil(path, table):
    """Overwrites the first page of a table or an index, and lets any other connection know that its cache is stale."""
    with closing(sqlite3.connect(path, timeout=60)) as database:
        ((page,),) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,))
        ((size,),), ((version,),) = (database.execute(f"PRAGMA {name}") for name in ("page_size", "user_version"))
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        # By another process, since closing the file here would drop SQLite's locks on it.
        writing = ["dd", f"of={path}", f"bs={size}", f"seek={page - 1}", "conv=notrunc", "status=none"]
        subprocess.run(writing, input=b"\xa5" * size, check=True)
        database.execute(f"PRAGMA user_version = {version}")
