"""Every kind of activity, in the order in which their hooks are called."""

from wakeline.stream.activities import anchored, encounter, fishing, gap, port_call, waiting, zone_visit

ACTIVITIES = (
    gap.ACTIVITY,
    anchored.ACTIVITY,
    port_call.ACTIVITY,
    waiting.ACTIVITY,
    encounter.ACTIVITY,
    fishing.ACTIVITY,
    zone_visit.ACTIVITY,
)
BY_CODE = {activity.code: activity for activity in ACTIVITIES}
