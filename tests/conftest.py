import secrets
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from playwright.sync_api import sync_playwright

from deploy.services import free_port, kafka_server, redis_server
from deploy.tools import program
from tests import traffic
from tests.processes import Process
from tests.webhook import webhook
from wakeline.learning.training import train_model

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("searching", settings.get_profile("seeded"), derandomize=False)
settings.load_profile("seeded")
# Hypothesis also draws the literals of the loaded modules, so its examples would vary with the tests run before.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(scope="session")
def shared_data():
    """Real AIS that may not be redistributed, so it lies beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real AIS samples in ../shared/data are absent")
    return folder


@pytest.fixture(scope="session")
def model():
    return train_model([[traffic.log_of(traffic.normal_traffic(48))]])


@pytest.fixture(scope="session")
def model_folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    model.save(folder)
    return folder


@pytest.fixture(scope="session")
def eventful_csv(tmp_path_factory):
    path = tmp_path_factory.mktemp("traffic") / "eventful.csv"
    path.write_text(traffic.csv_text(traffic.eventful_traffic()))
    return path


@pytest.fixture
def start(tmp_path):
    """Starts `wakeline` in the background. Whatever still runs when the test ends is killed."""
    started = []

    def start(*arguments, **details):
        started.append(Process(tmp_path, f"{arguments[0]}-{len(started)}", arguments, **details))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
        print(process.args[3:], process.log[-3000:], sep="\n")


@pytest.fixture
def receiver():
    """A listening socket, as a receiver has; and its address as a source."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        yield server, f"tcp://127.0.0.1:{server.getsockname()[1]}"


@pytest.fixture
def hook():
    with webhook() as server:
        yield server


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    server = kafka_server(tmp_path_factory.mktemp("kafka"), free_port()).start()
    yield server
    server.stop()


@pytest.fixture
def redis(tmp_path):
    server = redis_server(tmp_path / "redis", free_port()).start()
    yield server
    server.stop()


@pytest.fixture
def cluster(kafka, redis, start):
    from tests.cluster.harness import Harness

    return Harness(kafka, redis, f"test{secrets.token_hex(4)}", start)


@pytest.fixture(scope="session")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=quiet)
