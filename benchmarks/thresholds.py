"""Doubles and halves each threshold of the critical kinds in turn, and lists the changes that fail no test.

Compiling once for each would take hours, so a copy of the source reads them from an array. Numba freezes a global
array unless it is not contiguous.
"""

import ast
import importlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

_ROOT = Path(__file__).parents[1]
_BEHAVIOURS = "anchor_dragging", "collision_risk", "distress", "grounding_risk", "sudden_stop"
_MODULES = (*(f"stream.behaviours.{name}" for name in _BEHAVIOURS), "stream.alerts.statuses", "stream.tracks.hulls")
_ONLY = {
    "stream.behaviours.zone": "_CABLE_AHEAD_S",
    "stream.excuses.of_place": "NARROW_M _ROUTE_M _ROUTE_DEGREES _BERTHING_KN _HARBOUR_REACHES QUAY_M",
    "stream.excuses.of_meeting": "QUAY_M INSHORE_M _BEND_DEGREES HARBOUR_KN CLOSE_M",
    "stream.tracks.dangers": "_LOCKED_M _LOCKED_SHARE _ALONGSHORE_M",
    "producers.sequencing.neighbours": "LOOK_OUT_S",
}
_UNITS = {"KNOT"}


class _Knobs(ast.NodeTransformer):
    def __init__(self, module: str) -> None:
        self._module, self._values = module, vars(importlib.import_module(f"wakeline.{module}"))
        self.found: dict[str, float] = {}

    def visit_Module(self, node: ast.Module) -> ast.Module:
        for each in node.body:
            if isinstance(each, ast.FunctionDef) and each.name != "_words":
                self.generic_visit(each)
        return node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        value, wanted = self._values.get(node.id), _ONLY.get(self._module, node.id).split()
        is_number = isinstance(value, float) or (isinstance(value, int) and node.id.endswith(("_S", "_M")))
        if not is_number or node.id in _UNITS or node.id not in wanted:
            return node
        self.found[node.id] = value
        return ast.parse(f"KNOBS[{list(self.found).index(node.id)}]", mode="eval").body


def _rewrite(tree: Path, module: str) -> None:
    path, knobs = tree.joinpath(*module.split(".")).with_suffix(".py"), _Knobs(module)
    source = ast.unparse(knobs.visit(ast.parse(path.read_text())))
    values = f"import numpy\nKNOBS = numpy.repeat({[*map(float, knobs.found.values()), 0.0]}, 2)[::2]"
    path.write_text(f"{values}\nKNOB_NAMES = {list(knobs.found)}\n{source}")


def _passes(module: str = "") -> bool:
    import pytest

    tests = sorted((_ROOT / "tests/stream/behaviours/thresholds").glob("test_*.py"))
    tests.sort(key=lambda path: not module.endswith(path.stem.removeprefix("test_")))
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):  # noqa: PTH123
        return pytest.main(["-x", "--tb=no", "-p", "no:cacheprovider", *map(str, tests)]) == 0


def _changes() -> Iterator[tuple[str, bool]]:
    for name in (*_MODULES, *_ONLY):
        module = importlib.import_module(f"wakeline.{name}")
        for at, knob in enumerate(module.KNOB_NAMES):
            value = module.KNOBS[at]
            for factor in (0.5, 2):
                module.KNOBS[at] = value * factor
                yield f"{name} {knob} x {factor}", _passes(name)
            module.KNOBS[at] = value


def measure(bench: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tree, skipped = Path(folder, "wakeline"), shutil.ignore_patterns("__pycache__")
        shutil.copytree(_ROOT / "app", tree, ignore=skipped)
        for layer in ("base", "models", "stream", "producers", "consumers"):
            shutil.copytree(_ROOT / layer, tree / layer, ignore=skipped)
        for module in (*_MODULES, *_ONLY):
            _rewrite(tree, module)
        subprocess.run([sys.executable, "-m", __name__], env=os.environ | {"PYTHONPATH": folder}, cwd=_ROOT, check=True)


if __name__ == "__main__":
    if not _passes():
        sys.exit("The tests fail with nothing changed")
    outcomes = dict(_changes())
    print(f"  changes that fail a test: {len(outcomes) - sum(outcomes.values())} of {len(outcomes)}")
    print(*(f"  unnoticed: {change}" for change, passes in outcomes.items() if passes), sep="\n")
