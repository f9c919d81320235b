"""Notices when a new model has been put in a folder."""

import logging
from pathlib import Path

from wakeline.models.errors import ModelError
from wakeline.models.model import MANIFEST, Model, located

logger = logging.getLogger(__name__)


class ModelReloader:
    """An empty folder is one whose model is still to come."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder = folder and located(folder)
        self._seen = self._stamp()
        awaited = (
            folder and folder.is_dir() and all(file.name.startswith((".", "arrays-")) for file in folder.iterdir())
        )
        self.model = None if folder is None or awaited else Model.load(folder)

    def _stamp(self) -> tuple[tuple[int, int, int], ...] | None:
        """Of every file, since a model that is being copied is whole only with its last."""
        if not (self._folder and (self._folder / MANIFEST).is_file()):
            return None
        try:
            statuses = [file.stat() for file in sorted(self._folder.iterdir())]
        except OSError:
            return None
        return tuple((status.st_ino, status.st_size, status.st_mtime_ns) for status in statuses)

    def refresh(self) -> bool:
        """True if `model` is now another. A model that cannot be read leaves the one in use."""
        if self._folder is None or (stamp := self._stamp()) in (self._seen, None):
            return False
        self._seen = stamp
        try:
            model = Model.load(self._folder)
        except ModelError as error:
            logger.warning("Keeping the model in use: %s", error)
            return False
        if self.model and (model.id, model.created) == (self.model.id, self.model.created):
            return False
        self.model = model
        logger.info("Now using model %s", self.model.id)
        return True
