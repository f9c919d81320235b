"""A vessel that reports that it cannot manoeuvre."""

from wakeline.base.seamanship import NavStatus
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.kinds import Kind, Severity
from wakeline.stream.alerts.statuses import Declared, Declaring, status_hook, status_words
from wakeline.stream.core.behaviour import Behaviour, Reset

KIND = Kind(code=16, gravity=55, story=kinds.MOTION, stands=True, spoken=True)

BEHAVIOUR = Behaviour(
    "not-under-command",
    KIND,
    "A vessel changes to this status. A note if it had the status when first heard, or keeps steaming",
    standing="not under command",
    words=status_words("not under command"),
    evidence=Declared,
    state=Declaring,
    reset=Reset.NEVER,
    on_word=status_hook(NavStatus.NOT_UNDER_COMMAND, KIND, Severity.WARNING),
)
