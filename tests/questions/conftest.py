import httpx
import pytest

from deploy.services import free_port
from tests import traffic
from tests.consumers.conftest import context, page  # noqa: F401
from tests.processes import Process
from tests.questions.scene import MESSAGES


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    path = tmp_path_factory.mktemp("questions") / "day.csv"
    path.write_text(traffic.csv_text(MESSAGES))
    return path


@pytest.fixture(scope="module")
def console(day):
    """A client of a console that has replayed the day."""
    listen = f"127.0.0.1:{free_port()}"
    process = Process(day.parent, "run", ("run", day.name, "--stay", "--record-mb", 0, "--listen", listen))
    try:
        process.says("sources have ended")
        with httpx.Client(base_url=f"http://{listen}/", timeout=60) as client:
            yield client
    finally:
        process.kill()
        process.wait()
