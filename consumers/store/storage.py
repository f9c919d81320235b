"""How the files of a state folder are doing."""

from pathlib import Path

from wakeline.consumers.store.damage import set_aside_in
from wakeline.consumers.store.database import Database


class Storage:
    def __init__(self, folder: Path, *databases: Database) -> None:
        self._folder, self.databases = folder, list(databases)
        self.damaged: list[str] = set_aside_in(folder)

    def review(self) -> None:
        for database in self.databases:
            database.review()
        self.damaged = set_aside_in(self._folder)

    @property
    def unwritable(self) -> list[str]:
        return [database.path.name for database in self.databases if database.is_unwritable]

    def troubles(self) -> list[str]:
        full = f"The disk is full or failing ({', '.join(self.unwritable)}): new alerts and verdicts are in memory only"
        damaged = f"Damaged files have been set aside in the state folder: {', '.join(self.damaged)}"
        return [full] * bool(self.unwritable) + [damaged] * bool(self.damaged)
