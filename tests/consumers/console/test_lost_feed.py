"""The banner for a feed that is heard, but mostly lost."""

import pytest
from playwright.sync_api import expect

from deploy.services import free_port
from tests import traffic
from wakeline.producers.formats.nmea.encode import to_nmea


@pytest.mark.parametrize("where", ["run", "cluster"])
def test_repeats_raise_no_banner_and_unreadable_lines_do(where, request, page, start, receiver):
    address, source = f"127.0.0.1:{free_port()}", f"roof={receiver[1]}"
    if where == "cluster":
        cluster = request.getfixturevalue("cluster")
        cluster.start("ingest", source, "--partitions", 1)
        cluster.start("worker").says("took")
        cluster.start("console", "--listen", address).says("The console is at")
    else:
        start("run", source, "--listen", address).says("The console is at")
    page.goto(f"http://{address}/")
    with receiver[0].accept()[0] as line:
        line.sendall("".join(text * 5 for text in to_nmea(traffic.sail(219000001, [(10, 10, 45)]))).encode())
        expect(page.locator("#status")).to_contain_text("Latest report")
        expect(page.locator("#status")).to_contain_text("roof: alive")
        expect(page.locator("#dead")).to_be_hidden()
        line.sendall(b"219000001;56.1;11.25\n" * 3000)
        expect(page.locator("#dead")).to_contain_text("% of its lines give no fix (not NMEA)")
