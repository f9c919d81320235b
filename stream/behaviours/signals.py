"""What a transmitter does: falls silent, jumps, shares its identity, or calls for help."""

import numpy as np

from wakeline.models.places import grid as places
from wakeline.models.places.grid import district_row
from wakeline.models.ship_types import GROUP_OF, PLEASURE, is_large
from wakeline.stream.alerts.episodes import find, state_facts
from wakeline.stream.alerts.kinds import CRITICAL, DISTRESS, GONE_DARK, IDENTITY_CONFLICT, POSITION_JUMP, WARNING
from wakeline.stream.compiled import compiled
from wakeline.stream.core.context import Context
from wakeline.stream.geometry import distance
from wakeline.stream.log.mmsi import BEACON_ACTIVE, is_placeholder
from wakeline.stream.log.records import Row

_HOLD_S = 1800.0
_CONFLICT_HOLD_S = 3 * 3600.0
_UNTIL_HEARD_S = 86400.0
_WITNESSES = 3
_RELIABLE_SILENT_SHARE = 0.01
_RELIABLE_VESSELS = 30
_ESTABLISHED_REPORTS = 3


@compiled
def _silent_share(context: Context, lat: float, lon: float, large: bool) -> float:
    """The share of vessels that training lost sight of here; 1 if it saw too few to say."""
    place = context.places.values[district_row(context.places.keys, lat, lon, large)]
    return place[places.SILENCE] if place[places.DISTRICT_VESSELS] >= _RELIABLE_VESSELS else 1.0


@compiled
def watch_silence(context: Context, track: Row, silence: Row) -> None:
    """`silence` lies where the vessel should be by now. Reception must be good all the way there, and good today."""
    if not context.run.learned or silence.local_count < _WITNESSES or GROUP_OF[track.ship_type] == PLEASURE:
        return
    large = is_large(track.ship_type, track.length)
    share = max(
        _silent_share(context, track.lat, track.lon, large), _silent_share(context, silence.lat, silence.lon, large)
    )
    if share <= _RELIABLE_SILENT_SHARE:
        row = find(context, track, GONE_DARK, WARNING, track.time, _UNTIL_HEARD_S, 0)
        state_facts(context, row, context.run.now - track.time, silence.local_count, share, 0.0)


@compiled
def note_jump(track: Row, left: Row) -> None:
    """A new track starts where the MMSI's last one could not have got to."""
    if left.reports >= _ESTABLISHED_REPORTS:
        track.jump_m, track.jump_s = distance(left.lat, left.lon, track.lat, track.lon), track.time - left.time
        track.jump_time = track.time


@compiled
def watch_jump(context: Context, track: Row) -> None:
    if track.jump_time and track.reports == _ESTABLISHED_REPORTS and not is_placeholder(track.mmsi):
        row = find(context, track, POSITION_JUMP, WARNING, track.jump_time, _HOLD_S, 0)
        state_facts(context, row, track.jump_m, track.jump_s, 0.0, 0.0)


@compiled
def watch_conflict(context: Context, track: Row, rival: Row) -> None:
    """`rival`, an older track with the same MMSI, was heard between this track's last two fixes."""
    if min(track.reports, rival.reports) >= _ESTABLISHED_REPORTS and not is_placeholder(track.mmsi):
        row = find(context, track, IDENTITY_CONFLICT, WARNING, track.start, _CONFLICT_HOLD_S, 0)
        state_facts(context, row, distance(rival.lat, rival.lon, track.lat, track.lon), rival.lat, rival.lon, 0.0)


@compiled
def watch_beacon(context: Context, track: Row) -> None:
    if track.status == BEACON_ACTIVE:
        # Its first position is news, if the text came before it.
        find(context, track, DISTRESS, CRITICAL, track.time, _HOLD_S, 0 if np.isnan(track.lat) else 1)
