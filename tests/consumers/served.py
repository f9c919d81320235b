"""A console in the tests' own process, which starts in a moment."""

from contextlib import contextmanager

import httpx

from deploy.services import free_port
from wakeline.consumers.sinks.console import ConsoleSink
from wakeline.monitoring.metrics import Metrics
from wakeline.services.console import ConsoleSettings, serving_console
from wakeline.stream.engine import Engine

PASSWORD = "длинный пароль"


@contextmanager
def served(folder, shelf_of=None, verify=True, **settings):
    """Gives a client of its API, and its state."""
    address = f"127.0.0.1:{free_port()}"
    with (
        serving_console(ConsoleSettings(address, **settings), folder, Metrics("console"), None, shelf_of) as state,
        httpx.Client(
            base_url=f"http{'s' * ('tls_cert' in settings)}://{address}/api/", timeout=60, verify=verify
        ) as client,
    ):
        yield client, state


def show(state, log, policy):
    output, sink = Engine(None, policy, 60).process(log), ConsoleSink(state)
    state.history.add(output.alerts)
    sink.use_policy(policy)
    sink.write(log, output)
    sink.flush()


def home(client):
    return str(client.base_url.join("/"))
