import threading

import pytest
from playwright.sync_api import expect

from tests import traffic
from wakeline.consumers.store.history import History

expect.set_options(timeout=60_000)
HOSTILE = {219800001: "<IMG SRC=X ONERROR=ALERT(1)>", 219800002: "=1+1"}


@pytest.fixture(scope="session")
def hostile_traffic():
    """Four hours in which the two ships with alerts have names that a page or a spreadsheet might obey."""
    messages = traffic.eventful_traffic(4)
    for mmsi, name in HOSTILE.items():
        messages["name"][messages["mmsi"] == mmsi] = name
    return messages


@pytest.fixture(scope="session")
def hostile_output(hostile_traffic, model):
    return traffic.score(hostile_traffic, model=model)


@pytest.fixture
def context(browser):
    """Any request for another machine, script error or dialog fails the test."""
    context, faults = browser.new_context(viewport={"width": 1440, "height": 900}), []
    own = "http://127.0.0.1:", "file:", "data:"
    context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    yield context
    context.close()
    assert faults == []


@pytest.fixture
def page(context):
    return context.new_page()


@pytest.fixture
def forward(tmp_path):
    """Starts an output, on a history of its own."""
    stop = threading.Event()

    def forward(kind, url, **options):
        (sink := kind(url, History(tmp_path), stop, **options)).start()
        return sink

    yield forward
    stop.set()
