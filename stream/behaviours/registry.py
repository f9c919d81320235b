"""Every behaviour, in the order in which their hooks are called."""

import numpy as np

from wakeline.stream.alerts.kinds import FIRST_KIND_REASON, MOST_KINDS, Kind
from wakeline.stream.behaviours import (
    aground,
    anchor_dragging,
    checked,
    collision_risk,
    delayed,
    detected,
    distress,
    drift,
    false_type,
    frozen_position,
    gnss_interference,
    gone_dark,
    grounding_risk,
    identity_change,
    identity_conflict,
    impossible_speed,
    left_lane,
    loitering,
    not_under_command,
    off_position,
    over_land,
    position_jump,
    reappeared,
    rendezvous,
    stopped,
    sudden_stop,
    turned_about,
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
    impossible_speed.BEHAVIOUR,
    sudden_stop.BEHAVIOUR,
    anchor_dragging.BEHAVIOUR,
    reappeared.BEHAVIOUR,
    delayed.BEHAVIOUR,
    left_lane.BEHAVIOUR,
    turned_about.BEHAVIOUR,
    stopped.BEHAVIOUR,
    checked.BEHAVIOUR,
    drift.BEHAVIOUR,
    grounding_risk.BEHAVIOUR,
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
    off_position.BEHAVIOUR,
    detected.DARK_VESSEL,
    detected.NOT_SEEN,
)
BY_CODE = {behaviour.kind.code: behaviour for behaviour in sorted(BEHAVIOURS, key=lambda each: each.kind.code)}
BY_NAME = {behaviour.name: behaviour for behaviour in BY_CODE.values()}
KINDS = tuple(BY_NAME)
# Each `Kind` by its code, for compiled code. One that is a story by itself has its code as its story.
KIND_TABLE = np.zeros(MOST_KINDS, [(name, np.dtype(kind)) for name, kind in Kind.__annotations__.items()])
KIND_TABLE[list(BY_CODE)] = [each.kind._replace(story=each.kind.story or code) for code, each in BY_CODE.items()]
_REASONS = {code: name for behaviour in BEHAVIOURS for code, name in behaviour.reasons.items()}
_REASONS |= {FIRST_KIND_REASON + code: behaviour.name for code, behaviour in BY_CODE.items()}
REASONS = tuple(_REASONS.get(code, "") for code in range(256))
