import pytest

from tests import traffic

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
