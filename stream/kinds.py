"""The kinds of alert. Stored state refers to them by position, so new ones go last."""

KINDS = (
    "unusual-motion",
    "unusual-segment",
    "unusual-track",
    "drift",
    "sudden-stop",
    "loitering",
    "rendezvous",
    "collision-risk",
    "gone-dark",
    "position-jump",
    "identity-conflict",
    "false-type",
    "zone",
    "distress",
)
SEVERITIES = ("info", "warning", "critical")
