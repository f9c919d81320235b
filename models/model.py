"""A learned model, and its folder: a readable manifest and one file of plain arrays."""

import hashlib
import io
import json
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wakeline.models.arrays import Row, Table, blank_row
from wakeline.models.chart.marks import Chart, no_chart
from wakeline.models.chart.migration import chart_of_version_1
from wakeline.models.detector.surprise import SURPRISE
from wakeline.models.errors import ModelError
from wakeline.models.files import replace_file
from wakeline.models.network.tables import Network
from wakeline.models.network.variables import STEP_VARIABLES, SUMMARY_VARIABLES
from wakeline.models.places.grid import Places, no_places
from wakeline.models.ship_types import TYPE_MODEL
from wakeline.models.summary.classes import CLASSES
from wakeline.models.tadfm.scoring import TADFM

FORMAT, VERSION = "wakeline-model", 1
MANIFEST = "manifest.json"
BUDGETS = np.array([0.01, 0.03, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20])  # alerts in 100 vessel-hours
LIMITS = np.dtype([(name, "<f8", BUDGETS.shape) for name in ("motion", "segment", "track")])
EPISODE_HOLD_S = 1800.0


@dataclass
class Model:
    """As built, with nothing filled in, it is the placeholder that the engine runs on while it has no model."""

    steps: Network = field(default_factory=lambda: Network.blank(STEP_VARIABLES))
    summary: Network = field(default_factory=lambda: Network.blank(SUMMARY_VARIABLES))
    classes: Row = field(default_factory=lambda: blank_row(CLASSES))
    tadfm: Row = field(default_factory=lambda: blank_row(TADFM))
    surprise: Row = field(default_factory=lambda: blank_row(SURPRISE))
    types: Row = field(default_factory=lambda: blank_row(TYPE_MODEL))
    limits: Row = field(default_factory=lambda: blank_row(LIMITS))
    places: Places = field(default_factory=no_places)
    chart: Chart = field(default_factory=no_chart)
    facts: dict[str, Any] = field(default_factory=dict)  # about the traffic that it was learned from
    created: float = field(default_factory=time.time)

    def limit(self, name: str, budget: float) -> float:
        return float(np.interp(np.log(budget), np.log(BUDGETS), self.limits[name]))

    def _rows(self) -> dict[str, Row]:
        rows = {"steps": self.steps.layout, "summary": self.summary.layout, "classes": self.classes}
        return rows | {"tadfm": self.tadfm, "surprise": self.surprise, "types": self.types, "limits": self.limits}

    def _arrays(self) -> dict[str, Table]:
        arrays = {
            f"{part}.{name}": np.asarray(row[name]) for part, row in self._rows().items() for name in row.dtype.names
        }
        arrays |= {f"places.{name}": array for name, array in self.places._asdict().items()}
        return arrays | {"steps.table": self.steps.table, "summary.table": self.summary.table}

    @cached_property
    def id(self) -> str:
        digest = hashlib.sha256()
        for name, array in self._arrays().items():
            digest.update(f"{name} {array.dtype.str} {array.shape}".encode() + array.tobytes())
        return digest.hexdigest()[:12]

    def manifest(self) -> dict[str, Any]:
        def network(net: Network) -> dict[str, Any]:
            states = {variable.name: net.labels(index) for index, variable in enumerate(net.variables)}
            return {"variables": states, "arcs": [f"{parent} > {child}" for parent, child in net.arcs()]}

        sizes = self.tadfm["cluster_size"]
        return {
            **{"format": FORMAT, "version": VERSION, "id": self.id, "traffic": self.facts},
            "step_network": network(self.steps),
            "summary_network": network(self.summary),
            "tadfm": {"cluster_sizes": sizes[sizes > 0].tolist(), "epsilon": float(self.tadfm["reach"])},
        }

    def save(self, folder: Path) -> None:
        """The manifest is replaced last, so a reader or a crash finds either the old model or the new."""
        check_destination(folder)
        folder.mkdir(parents=True, exist_ok=True)
        packed, target = io.BytesIO(), folder / f"arrays-{self.id}.npz"
        chart = {f"chart.{name}": array for name, array in self.chart._asdict().items()}
        np.savez_compressed(packed, allow_pickle=False, **self._arrays(), **chart)
        replace_file(target, packed.getvalue())
        replace_file(folder / MANIFEST, json.dumps(self.manifest(), indent=1, ensure_ascii=False).encode())
        for old in set(folder.glob("arrays-????????????.npz")) - {target}:
            old.unlink()

    @classmethod
    def load(cls, folder: Path) -> "Model":
        manifest = read_manifest(folder)
        try:
            with np.load(folder / f"arrays-{manifest['id']}.npz", allow_pickle=False) as arrays:
                model = cls(facts=manifest["traffic"], created=(folder / MANIFEST).stat().st_mtime)
                for part, row in model._rows().items():
                    for name in row.dtype.names:
                        row[name] = arrays[f"{part}.{name}"]
                model.places = Places(*(arrays[f"places.{name}"] for name in Places._fields))
                charted = "chart.keys" in arrays
                model.chart = (
                    Chart(arrays["chart.keys"], arrays["chart.cells"]) if charted else chart_of_version_1(arrays)
                )
                model.steps.table, model.summary.table = arrays["steps.table"], arrays["summary.table"]
        except Exception as error:  # NumPy and zipfile raise many kinds
            raise ModelError(f"the model in {folder} is damaged: {error}") from error
        if model.id != manifest["id"]:
            raise ModelError(f"the model in {folder} is damaged: its arrays are not those that its manifest names")
        return model


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError) as error:
        raise ModelError(f"{folder} holds no readable model; make one with `wakeline train`") from error
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ModelError(f"{folder / MANIFEST} is not a Wakeline model's manifest")
    if manifest.get("version") != VERSION:
        raise ModelError(f"the model in {folder} has format {manifest.get('version')}, which needs a newer Wakeline")
    return manifest


def check_destination(folder: Path) -> None:
    """Refuses to write over anything but a model."""
    if folder.exists() and not folder.is_dir():
        raise ModelError(f"{folder} is a file, and a model is a folder")
    if (folder / MANIFEST).exists() and FORMAT.encode() not in (folder / MANIFEST).read_bytes():
        raise ModelError(f"{folder / MANIFEST} is not a Wakeline model's manifest; choose another folder")
