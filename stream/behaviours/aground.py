"""A vessel that reports that it is aground."""

from wakeline.base.seamanship import NavStatus
from wakeline.stream.alerts import kinds
from wakeline.stream.alerts.kinds import Kind, Severity
from wakeline.stream.alerts.statuses import Declared, Declaring, status_hook, status_words
from wakeline.stream.core.behaviour import Behaviour, Reset

KIND = Kind(code=17, gravity=80, story=kinds.MOTION, stands=True, spoken=True)

BEHAVIOUR = Behaviour(
    "aground",
    KIND,
    "A vessel changes to this status. Critical once it is under 5 kn. A warning if it had the status when first "
    "heard, and a note if it keeps steaming",
    standing="aground",
    words=status_words("aground"),
    evidence=Declared,
    state=Declaring,
    reset=Reset.NEVER,
    on_word=status_hook(NavStatus.AGROUND, KIND, Severity.CRITICAL),
)
