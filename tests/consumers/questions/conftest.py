import pytest

from tests import traffic
from tests.consumers.conftest import context, page  # noqa: F401
from tests.consumers.questions.scene import MESSAGES
from tests.consumers.served import home, served, show
from wakeline.archive import Archive
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.reading import ReadOptions
from wakeline.stream.log.records import REPORT
from wakeline.stream.policy import Policy


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    path = tmp_path_factory.mktemp("questions") / "day.csv"
    path.write_text(traffic.csv_text(MESSAGES))
    return path


@pytest.fixture(scope="module")
def console(day):
    """A client of a console that has replayed the day."""
    with served(day.parent / "wakeline-state") as (client, state):
        show(state, joined(list(Archive([str(day)], ReadOptions(), None).log()), REPORT), Policy())
        client.base_url = home(client)
        yield client
