"""Hands each alert to a function, such as the one that stores it."""

from collections.abc import Callable

from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.sinks.sink import Sink
from wakeline.stream.output import Alert, Output


class AlertSink(Sink):
    def __init__(self, take: Callable[[list[Alert]], None]) -> None:
        self._take = take

    def write(self, reports: Table, output: Output) -> None:
        if output.alerts:
            self._take(output.alerts)
