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
    "over-land",
)
SEVERITIES = ("info", "warning", "critical")

UNUSUAL_MOTION, UNUSUAL_SEGMENT, UNUSUAL_TRACK, DRIFT, SUDDEN_STOP, LOITERING, RENDEZVOUS = range(7)
COLLISION_RISK, GONE_DARK, POSITION_JUMP, IDENTITY_CONFLICT, FALSE_TYPE, ZONE, DISTRESS, OVER_LAND = range(
    7, len(KINDS)
)
INFO, WARNING, CRITICAL = range(len(SEVERITIES))

# Findings on one topic make one episode, however many kinds of them a vessel shows.
TOPIC_OF = (0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 3, 4, 5, 6, 0)
TOPICS = max(TOPIC_OF) + 1
