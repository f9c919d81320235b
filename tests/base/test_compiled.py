"""Compiled code and derived tables are never stale, and can always be kept somewhere."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from wakeline import base
from wakeline.base.vessel_classes import is_large

CALL = "from wakeline.base.caller import answer; print(answer(), sum(answer.stats.cache_hits.values()))"
LOOK_UP = "from wakeline.base.table import tables, made; t = tables(); print(t.values[t.names.index('b')], len(made))"
TABLE = """
from typing import NamedTuple
import numpy as np
from .part import part
from .toolkit.derived import derived_from
class Tables(NamedTuple):
    names: list
    values: np.ndarray
made = []
@derived_from("numpy")
def tables() -> Tables:
    made.append(True)
    return Tables(["a", "b"], np.array([0, part()]))
"""


@pytest.fixture
def installed(tmp_path):
    """A copy of the lowest package, with a kernel that calls a part in another file."""
    folder = tmp_path / "site" / "wakeline" / "base"
    shutil.copytree(Path(base.__file__).parent, folder, ignore=shutil.ignore_patterns("__pycache__"))
    (folder.parent / "__init__.py").touch()
    head = "from wakeline.base.toolkit.compiled import compiled, kernel\n"
    (folder / "part.py").write_text(f"{head}@compiled\ndef part(): return 1\n")
    (folder / "caller.py").write_text(f"{head}from .part import part\n@kernel\ndef answer(): return part()\n")
    (folder / "table.py").write_text(TABLE)
    return folder


def printed(installed, script=CALL, **variables):
    environment = {"PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1", **variables}
    run = subprocess.run([sys.executable, "-c", script], cwd=installed.parents[1], env=environment, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    return tuple(map(int, run.stdout.split()))


def test_an_edit_in_another_file_is_noticed(installed):
    assert [printed(installed) for _ in range(2)] == [(1, 0), (1, 1)]
    (installed / "part.py").write_text((installed / "part.py").read_text().replace("1", "2"))
    assert printed(installed) == (2, 0)


def test_a_read_only_install_and_no_home_still_keep_what_they_compile(installed, tmp_path):
    (installed / "toolkit" / "__pycache__").touch()  # a file, so that not even root can write there
    homeless = {"HOME": os.devnull, "TMPDIR": str(tmp_path)}
    assert [printed(installed, **homeless) for _ in range(2)] == [(1, 0), (1, 1)]


def test_a_derived_table_is_made_again_only_after_an_edit_or_damage(installed):
    assert [printed(installed, LOOK_UP) for _ in range(2)] == [(1, 1), (1, 0)]
    (installed / "part.py").write_text((installed / "part.py").read_text().replace("1", "2"))
    assert printed(installed, LOOK_UP) == (2, 1)
    (stored,) = installed.rglob("*-values.npy")
    stored.write_bytes(stored.read_bytes()[:-3])
    assert [printed(installed, LOOK_UP) for _ in range(2)] == [(2, 1), (2, 0)]


def test_python_may_call_a_part():
    assert (is_large(70, 0), is_large(70, 20)) == (True, False)
