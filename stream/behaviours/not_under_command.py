"""A vessel that reports that it cannot manoeuvre."""

from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.kinds import WARNING, Kind
from wakeline.stream.behaviours.statuses import Declared, Declaring, status_watch, status_words
from wakeline.stream.core.behaviour import Behaviour, Reset
from wakeline.stream.log.records import NOT_UNDER_COMMAND

KIND = Kind(code=16, story=kinds.MOTION, stands=True, most_rank=1.0)

BEHAVIOUR = Behaviour(
    "not-under-command",
    KIND,
    "Two reports in a row have that status. A note, unless it was under way with another within 30 minutes",
    words=status_words("not under command"),
    evidence=Declared,
    state=Declaring,
    reset=Reset.WITH_WATCH,
    on_fix=status_watch(NOT_UNDER_COMMAND, KIND, WARNING),
)
