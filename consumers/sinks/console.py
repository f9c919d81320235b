"""Shows the engine's output on a console in the same process."""

from wakeline.base.toolkit.arrays import Table
from wakeline.consumers import fields
from wakeline.consumers.console.layers import encode_layers
from wakeline.consumers.console.state import ConsoleState
from wakeline.consumers.sinks.sink import Sink
from wakeline.models.model import Model
from wakeline.models.routes.points import no_routes
from wakeline.stream.output import Output
from wakeline.stream.policy import Policy


class ConsoleSink(Sink):
    """It comes after the history among the sinks, since it keeps a track with each episode there."""

    def __init__(self, console: ConsoleState) -> None:
        self._console, self._policy = console, Policy()
        self._model: Model | None = None

    def use_model(self, model: Model | None) -> None:
        self._model, self._console.routes = model, model.routes if model else no_routes()
        self.use_policy(self._policy)

    def use_policy(self, policy: Policy) -> None:
        self._policy, self._console.layers = policy, encode_layers(self._model, policy)

    def write(self, reports: Table, output: Output) -> None:
        picture, odd = self._console.picture, output.segments[output.segments["anomalous"]]
        self._console.hear(reports)
        self._console.tracks.add_rivals(output.rivals)
        picture.observe(output.steps)
        for segment in fields.records(fields.segment_columns(odd)) if len(odd) else ():
            picture.mark_segment(segment["mmsi"], segment["start"], segment["end"])
        self._console.keep_tracks(output.alerts)
        if output.activities:
            self._console.activities.add(output.activities)

    def flush(self) -> None:
        self._console.tracks.store()
        self._console.activities.database.sync()
