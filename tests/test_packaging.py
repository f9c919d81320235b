import re
import tomllib
from importlib.metadata import metadata
from pathlib import Path
from types import SimpleNamespace

import pytest

import wakeline
from wakeline.base.errors import WakelineError
from wakeline.cli.main import main

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_package():
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join([name, *path.parent.relative_to(ROOT / folder).parts])
        for name, folder in setuptools["package-dir"].items()
        for path in (ROOT / folder).rglob("__init__.py")
    }
    assert set(setuptools["packages"]) == found


def test_every_dependency_under_the_lgpl_is_named():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = [*project["dependencies"], *project["optional-dependencies"]["maps"]]
    told = (ROOT / "docs" / "deploy.md").read_text().partition("## Licences")[2]
    lesser = {name for name in (re.match(r"[\w-]+", line)[0] for line in lines) if "LGPL" in licence_of(name)}
    assert "crc32c" in lesser and lesser <= set(re.findall(r"^\| `([\w-]+)` \| LGPL", told, re.MULTILINE))
    assert "tracktable-data>=1.7.3.1" in lines


def licence_of(name):
    facts = metadata(name)
    return " ".join(
        [facts.get("License-Expression", ""), facts.get("License", "")[:80], *facts.get_all("Classifier", [])]
    )


def test_windows_is_refused_with_a_sentence(monkeypatch):
    monkeypatch.setattr("wakeline.systems.sys", SimpleNamespace(platform="win32"))
    with pytest.raises(SystemExit, match=r"^wakeline: Windows is not supported: run Wakeline under WSL 2"):
        main()
    with pytest.raises(WakelineError, match="Windows is not supported"):
        wakeline.score("today.csv")
