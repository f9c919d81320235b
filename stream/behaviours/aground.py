"""A vessel that reports that it is aground."""

from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.kinds import CRITICAL, Kind
from wakeline.stream.behaviours.statuses import Declared, Declaring, status_watch, status_words
from wakeline.stream.core.behaviour import Behaviour, Reset
from wakeline.stream.log.records import AGROUND

KIND = Kind(code=17, story=kinds.MOTION, stands=True)

BEHAVIOUR = Behaviour(
    "aground",
    KIND,
    "Two reports in a row have that status. A note, unless it was under way with another within 30 minutes: then "
    "critical, once it is under 5 kn",
    words=status_words("aground"),
    evidence=Declared,
    state=Declaring,
    reset=Reset.WITH_WATCH,
    on_fix=status_watch(AGROUND, KIND, CRITICAL),
)
