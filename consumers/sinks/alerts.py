"""Hands each alert to a function, such as the one that prints it."""

import json
from collections.abc import Callable

from wakeline.consumers.sinks.sink import Sink
from wakeline.stream.log.records import Table
from wakeline.stream.output import Alert, Output


def print_alerts(alerts: list[Alert]) -> None:
    for alert in alerts:
        print(json.dumps(alert), flush=True)


class AlertSink(Sink):
    def __init__(self, take: Callable[[list[Alert]], None]) -> None:
        self._take = take

    def write(self, reports: Table, output: Output) -> None:
        if output.alerts:
            self._take(output.alerts)
