"""What a forecast of a track is made from."""

import numpy as np

from wakeline.base.seamanship import UNDER_WAY_KN
from wakeline.base.toolkit.compiled import compiled
from wakeline.base.vessel_classes import Size
from wakeline.models.routes.guides import Outset
from wakeline.models.tadfm.scoring import POINT_S
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Doubt, Track
from wakeline.stream.log.records import MAX_GAP_S
from wakeline.stream.tracks.drifting import motion_over_ground
from wakeline.stream.tracks.segments import trail_place

_PAST_POINTS = 60


@compiled
def describe_outset(track: Track, outset: Outset) -> None:
    outset.mmsi, outset.time, outset.lat, outset.lon = track.mmsi, track.time, track.lat, track.lon
    outset.sog, outset.cog = motion_over_ground(track)
    outset.large, outset.issued, outset.own_row = track.size == Size.LARGE, track.time, -1
    back = min(max(0, track.points - 1), _PAST_POINTS)
    outset.past_s, (outset.past_lat, outset.past_lon) = (
        back * POINT_S,
        trail_place(track, max(0, track.points - 1 - back)),
    )


@compiled
def is_forecast_due(track: Track, issued: float) -> bool:
    moving = (track.sog > UNDER_WAY_KN and not np.isnan(track.cog)) or track.drift.how > 0
    return bool(track.doubt == Doubt.BELIEVED and moving and track.forecast < issued <= track.time + MAX_GAP_S)


@compiled
def give_outset(context: Context, track: Track, issued: float) -> None:
    outset: Outset = context.outsets[context.run.outsets]
    context.run.outsets += 1
    describe_outset(track, outset)
    outset.issued = track.forecast = issued
