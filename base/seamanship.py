"""The speeds, statuses and counts that mean the same to every stage."""

from wakeline.base.codes import Code

STILL_KN = 0.5  # by judgement: a receiver that is not moving seldom reports more
STOPPED_KN = 1.0  # AisAbnormal's: below it a vessel has stopped, and its reported course is noise
UNDER_WAY_KN = 2.0  # Global Fishing Watch's, for loitering and meetings
STEAMING_KN = 5.0  # AisAbnormal's: no drift is faster
LOST_WAY_SHARE = 0.4  # of its speed on passage. On ocean voyages, weather seldom slows a ship so much
TURN_ABOUT_DEGREES = 120.0  # on ocean voyages, ships seldom alter more at a waypoint
FASTEST_KN = 60.0  # the quickest ferry makes 58

CROWD = 3  # other vessels near one, by judgement: two may be a meeting, and more are a harbour or an anchorage


# Navigational statuses (ITU-R M.1371).
class NavStatus(Code):
    """The navigational statuses of ITU-R M.1371 that a rule reads."""

    ANCHORED = 1
    NOT_UNDER_COMMAND = 2
    RESTRICTED = 3
    MOORED = 5
    AGROUND = 6
    FISHING = 7
    UNDER_SAIL = 8


NO_STATUS = 255
