"""Describes each minute of a track, and gives it to the behaviours."""

from wakeline.models.detector.cues import CROWD, RESTING_SAMPLE_MINUTES, UNDER_WAY_KN
from wakeline.models.detector.surprise import FAMILIES, SPANS
from wakeline.stream.compiled import compiled
from wakeline.stream.core import hooks
from wakeline.stream.core.context import Context
from wakeline.stream.core.state import Track
from wakeline.stream.tracks.habits import describe_minute, describe_traits


@compiled
def take_minute(
    context: Context, track: Track, time: float, lat: float, lon: float, sog: float, cog: float, close: int
) -> None:
    run = context.run
    minute = context.minutes[run.minutes] if run.keep_minutes else context.minute
    minute.mmsi, minute.track, minute.ship_type, minute.length = track.mmsi, track.track, track.ship_type, track.length
    minute.time, minute.lat, minute.lon, minute.sog, minute.cog = time, lat, lon, sog, cog
    minute.close_pass, track.close_pass = track.close_pass, False
    describe_minute(track, minute)
    minute.cues[CROWD] = close if sog > UNDER_WAY_KN else 0
    if minute.fresh:
        for span in range(SPANS):
            for family in range(len(FAMILIES)):
                track.evidence[span, family] = 0
    if run.keep_minutes and (minute.active or (track.minutes - 1) % RESTING_SAMPLE_MINUTES == 0):
        for variable in range(len(minute.step)):
            minute.step[variable] = run.values[variable]
        describe_traits(track, minute.traits)
        run.minutes += 1
    if not (minute.active and run.learned):
        track.score = 0
        return
    hooks.on_minute(context, track, minute)
