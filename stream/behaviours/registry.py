"""Every behaviour, in the order in which their hooks are called."""

from wakeline.stream.alerts.kinds import FIRST_KIND_REASON
from wakeline.stream.behaviours import (
    aground,
    anchor_dragging,
    collision_risk,
    distress,
    drift,
    false_type,
    frozen_position,
    gnss_interference,
    gone_dark,
    identity_change,
    identity_conflict,
    loitering,
    not_under_command,
    over_land,
    position_jump,
    rendezvous,
    sudden_stop,
    unusual_motion,
    unusual_segment,
    unusual_track,
    watch_list,
    wrong_way,
    zone,
)

BEHAVIOURS = (
    watch_list.BEHAVIOUR,
    identity_change.BEHAVIOUR,
    unusual_motion.BEHAVIOUR,
    unusual_segment.BEHAVIOUR,
    unusual_track.BEHAVIOUR,
    false_type.BEHAVIOUR,
    gone_dark.BEHAVIOUR,
    collision_risk.BEHAVIOUR,
    position_jump.BEHAVIOUR,
    anchor_dragging.BEHAVIOUR,
    drift.BEHAVIOUR,
    sudden_stop.BEHAVIOUR,
    loitering.BEHAVIOUR,
    wrong_way.BEHAVIOUR,
    not_under_command.BEHAVIOUR,
    aground.BEHAVIOUR,
    frozen_position.BEHAVIOUR,
    over_land.BEHAVIOUR,
    rendezvous.BEHAVIOUR,
    zone.BEHAVIOUR,
    identity_conflict.BEHAVIOUR,
    gnss_interference.BEHAVIOUR,
    distress.BEHAVIOUR,
)
BY_CODE = {behaviour.kind.code: behaviour for behaviour in sorted(BEHAVIOURS, key=lambda each: each.kind.code)}
KINDS = tuple(behaviour.name for behaviour in BY_CODE.values())
_REASONS = {code: name for behaviour in BEHAVIOURS for code, name in behaviour.reasons.items()}
_REASONS |= {FIRST_KIND_REASON + code: behaviour.name for code, behaviour in BY_CODE.items()}
REASONS = tuple(_REASONS.get(code, "") for code in range(256))
