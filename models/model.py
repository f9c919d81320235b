"""A learned model, and its folder: a readable manifest and one file of plain arrays."""

import io
import json
import time
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.records import Record, fields, restored
from wakeline.models.chart.marks import Cell, Chart, no_chart
from wakeline.models.dbn.variables import STEP_VARIABLES
from wakeline.models.detector.classifier import Classifier
from wakeline.models.errors import ModelError
from wakeline.models.files import digest_of, replace_file
from wakeline.models.migration import from_version_1, from_version_2
from wakeline.models.network.tables import Layout, Network
from wakeline.models.places.traffic import Traffic, no_traffic
from wakeline.models.routes.points import Routes, no_routes
from wakeline.models.scorer import Calibration
from wakeline.models.ship_types import TypeModel
from wakeline.models.summary.classes import Classes
from wakeline.models.summary.variables import SUMMARY_VARIABLES
from wakeline.models.tadfm.manners import cluster_manners
from wakeline.models.tadfm.scoring import Tadfm

FORMAT, VERSION = "wakeline-model", 3
MANIFEST = "manifest.json"
STARTER = "starter"
STARTER_FOLDER = Path(__file__).with_name(STARTER)
_RECORDS: dict[str, type[Record]] = {
    "classes": Classes,
    "tadfm": Tadfm,
    "classifier": Classifier,
    "types": TypeModel,
    "calibration": Calibration,
}
_NETWORKS, _GRIDS = ("steps", "summary"), ("traffic", "chart", "routes")


@dataclass
class Model:
    """As built, with nothing filled in, it is the placeholder that the engine runs on while lessons are gathered."""

    steps: Network = field(default_factory=lambda: Network.blank(STEP_VARIABLES))
    summary: Network = field(default_factory=lambda: Network.blank(SUMMARY_VARIABLES))
    classes: Classes = field(default_factory=Classes.blank)
    tadfm: Tadfm = field(default_factory=Tadfm.blank)
    classifier: Classifier = field(default_factory=Classifier.blank)
    types: TypeModel = field(default_factory=TypeModel.blank)
    calibration: Any = field(default_factory=Calibration.blank)  # by field name
    traffic: Traffic = field(default_factory=no_traffic)
    chart: Chart = field(default_factory=no_chart)
    routes: Routes = field(default_factory=no_routes)
    facts: dict[str, Any] = field(default_factory=dict)  # about the traffic that it was learned from
    created: float = field(default_factory=time.time)

    @property
    def has_area(self) -> bool:
        return bool(self.facts.get("area"))

    def _arrays(self) -> dict[str, Table]:
        arrays = {part: np.array([getattr(self, part)]) for part in _RECORDS}
        for part in _NETWORKS:
            network = getattr(self, part)
            arrays[f"{part}.layout"], arrays[f"{part}.table"] = np.array([network.layout]), network.table
        return arrays | {
            f"{part}.{name}": array for part in _GRIDS for name, array in getattr(self, part)._asdict().items()
        }

    def _fill(self, arrays: dict[str, Table]) -> None:
        for part, record in _RECORDS.items():
            setattr(self, part, restored(arrays[part], record)[0])
        for part in _NETWORKS:
            network = getattr(self, part)
            network.layout, network.table = restored(arrays[f"{part}.layout"], Layout)[0], arrays[f"{part}.table"]
        for part in _GRIDS:
            blank = getattr(self, part)
            setattr(self, part, blank._make(arrays[f"{part}.{name}"] for name in blank._fields))
        self.chart = self.chart._replace(cells=restored(self.chart.cells, Cell))

    @cached_property
    def id(self) -> str:
        return digest_of(self._arrays())

    def manifest(self) -> dict[str, Any]:
        def network(net: Network) -> dict[str, Any]:
            states = {variable.name: net.labels(index) for index, variable in enumerate(net.variables)}
            return {"variables": states, "arcs": [f"{parent} > {child}" for parent, child in net.arcs()]}

        clusters = [
            {"segments": size, "name": manner.name}
            | {name: round(value, 3) for name, value in manner._asdict().items()}
            for size, manner in cluster_manners(self.tadfm)
        ]
        sizes, epsilon = [cluster["segments"] for cluster in clusters], float(fields(self.tadfm)["epsilon"])
        return {
            **{"format": FORMAT, "version": VERSION, "id": self.id, "traffic": self.facts},
            "step_network": network(self.steps),
            "summary_network": network(self.summary),
            "tadfm": {"cluster_sizes": sizes, "epsilon": epsilon, "clusters": clusters},
        }

    def save(self, folder: Path | str) -> None:
        """The manifest is replaced last, so a reader or a crash finds either the old model or the new."""
        check_destination(folder := Path(folder))
        folder.mkdir(parents=True, exist_ok=True)
        self.id = digest_of(self._arrays())  # a migrated model has gone by its old one
        packed, target = io.BytesIO(), folder / f"arrays-{self.id}.npz"
        np.savez_compressed(packed, allow_pickle=False, **self._arrays())
        replace_file(target, packed.getvalue())
        replace_file(folder / MANIFEST, json.dumps(self.manifest(), indent=1, ensure_ascii=False).encode())
        for old in set(folder.glob("arrays-????????????.npz")) - {target}:
            old.unlink()

    @classmethod
    def load(cls, folder: Path | str) -> "Model":
        folder = located(Path(folder))
        manifest = read_manifest(folder)
        try:
            with np.load(folder / f"arrays-{manifest['id']}.npz", allow_pickle=False) as packed:
                arrays = dict(packed)
            if digest_of(arrays) != manifest["id"]:
                raise ValueError("its arrays are not those that its manifest names")
            if manifest["version"] == 1:
                model = from_version_1(arrays, manifest["traffic"], starter_model())
            else:
                model = cls(facts=manifest["traffic"])
                model._fill(from_version_2(arrays) if manifest["version"] == 2 else arrays)
        except Exception as error:  # NumPy and zipfile raise many kinds
            raise ModelError(f"the model in {folder} is damaged: {error}") from error
        model.id, model.created = manifest["id"], (folder / MANIFEST).stat().st_mtime
        return model


def located(folder: Path) -> Path:
    """`starter` is the shipped model, unless a folder has that name."""
    return STARTER_FOLDER if folder == Path(STARTER) and not folder.is_dir() else folder


@cache
def starter_model() -> Model:
    return Model.load(STARTER_FOLDER)


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError) as error:
        raise ModelError(f"{folder} holds no readable model; make one with `wakeline train`") from error
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ModelError(f"{folder / MANIFEST} is not a Wakeline model's manifest")
    if manifest.get("version") not in range(1, VERSION + 1):
        raise ModelError(f"the model in {folder} has format {manifest.get('version')}, which needs a newer Wakeline")
    return manifest


def check_destination(folder: Path) -> None:
    """Refuses to write over anything but a model."""
    if folder.exists() and not folder.is_dir():
        raise ModelError(f"{folder} is a file, and a model is a folder")
    if (folder / MANIFEST).exists() and FORMAT.encode() not in (folder / MANIFEST).read_bytes():
        raise ModelError(f"{folder / MANIFEST} is not a Wakeline model's manifest; choose another folder")
