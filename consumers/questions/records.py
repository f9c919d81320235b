"""The stores that questions are put to."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from wakeline.consumers.questions.ranking import ranked, risks
from wakeline.consumers.store.activities import Activities, ActivitySearch
from wakeline.consumers.store.history import History, Search
from wakeline.consumers.store.tracks import Tracks

_ALL_DAYS, _NO_LIMIT = 100_000, -1


class Records(NamedTuple):
    tracks: Tracks
    activities: Activities
    history: History

    def activities_of(self, mmsi: int, since: float | None, until: float | None) -> list[dict[str, Any]]:
        """With the meetings in which she is the other ship, as she would tell them."""
        found = self.activities.search(ActivitySearch(mmsis=[mmsi], since=since, until=until, limit=_NO_LIMIT))
        return [
            each | {"mmsi": mmsi, "other_mmsi": each["mmsi"], "other_name": each["vessel"]["name"]}
            if each["other_mmsi"] == mmsi
            else each
            for each in reversed(found)
        ]

    def risks(
        self, since: float | None, until: float | None, watched: Collection[int] = ()
    ) -> dict[int, dict[str, Any]]:
        searches = [Search(kind=kind, since=since, until=until) for kind in ("identity-change", "watch-list")]
        searches += [Search(severity="warning", since=since, until=until)]
        searches += [Search(state="confirmed", since=since, until=until)]
        episodes = {each["episode"]: each for search in searches for each in self.history.found(search)}
        wanted = (ActivitySearch(kind, since=since, until=until, limit=_NO_LIMIT) for kind in ("gap", "encounter"))
        activities = [each for search in wanted for each in reversed(self.activities.search(search))]
        return risks(episodes.values(), activities, watched)

    def ranking(self, since: float | None, until: float | None, watched: Collection[int] = ()) -> list[dict[str, Any]]:
        """The vessels that have any points."""
        risk_of = self.risks(since, until, watched)
        known = self.tracks.vessels(list(risk_of))
        return ranked({mmsi: known.get(mmsi, {}) for mmsi in risk_of}, risk_of)


@contextmanager
def records_in(folder: Path, owner: bool = False) -> Iterator[Records]:
    """Unless it is their `owner`, it leaves the files as they are, since a run may be using them."""
    with ExitStack() as stack:
        stack.callback((tracks := Tracks(folder, _ALL_DAYS, owner)).database.close)
        stack.callback((activities := Activities(folder, owner)).database.close)
        stack.callback((history := History(folder, owner)).database.close)
        yield Records(tracks, activities, history)
