"""Finds a vessel by what a user calls it, and writes its story for a terminal."""

import re

from wakeline.base.errors import WakelineError
from wakeline.base.text import iso_time
from wakeline.cli.tables import table
from wakeline.consumers.questions.story import Story
from wakeline.consumers.results.wording import vessel_title
from wakeline.consumers.store.tracks import Tracks

_MOST_NAMED = 10


def _plain(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()


def find_vessel(tracks: Tracks, wanted: str) -> int:
    """A whole name, number or call sign comes before a part of a name."""
    key, whole, partly = _plain(wanted), {}, {}
    for mmsi, name, imo, call_sign in tracks.names():
        if key and key in (_plain(name), _plain(call_sign), str(mmsi), str(imo), f"imo{imo}"):
            whole[mmsi] = name
        elif key and key in _plain(name):
            partly[mmsi] = name
    found = whole or partly
    if len(found) != 1:
        some = ", ".join(f"{name} ({mmsi})" for mmsi, name in list(found.items())[:_MOST_NAMED])
        raise WakelineError(
            f"{wanted!r} could be {some}; give --mmsi" if found else f"no vessel here is called {wanted!r}"
        )
    return next(iter(found))


def story_text(story: Story) -> str:
    vessel = story.vessel
    titles = {"mmsi": "MMSI", "flag": "flag", "imo": "IMO", "call_sign": "call sign", "destination": "bound for"}
    identity = ", ".join(f"{title} {vessel[name]}" for name, title in titles.items() if vessel[name])
    lines = [[iso_time(int(entry.time)), entry.sentence] for entry in story.entries]
    return f"{vessel_title(vessel)}: {identity}\n{table(lines)}"
