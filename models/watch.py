"""Notices when a new model has been put in a folder."""

import logging
from pathlib import Path

from wakeline.models.errors import ModelError
from wakeline.models.model import MANIFEST, Model, located

logger = logging.getLogger(__name__)


class ModelWatch:
    """An empty folder is one whose model is still to come."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder = folder and located(folder)
        self._seen = self._stamp()
        awaited = (
            folder and folder.is_dir() and all(file.name.startswith((".", "arrays-")) for file in folder.iterdir())
        )
        self.model = None if folder is None or awaited else Model.load(folder)

    def _stamp(self) -> tuple[int, int] | None:
        try:
            status = (self._folder / MANIFEST).stat() if self._folder else None
        except OSError:
            return None
        return (status.st_ino, status.st_mtime_ns) if status else None

    def refresh(self) -> bool:
        """True if `model` is now another. A model that cannot be read leaves the one in use."""
        if self._folder is None or (stamp := self._stamp()) in (self._seen, None):
            return False
        try:
            self.model, self._seen = Model.load(self._folder), stamp
        except ModelError as error:
            self._seen = stamp
            logger.warning("Keeping the model in use: %s", error)
            return False
        logger.info("Now using model %s", self.model.id)
        return True
