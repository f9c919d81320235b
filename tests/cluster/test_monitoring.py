import json
import subprocess

import httpx

from deploy.services import free_port
from deploy.tools import program
from tests import traffic
from tests.deploy.prometheus import DEPLOY, alerting, prometheus, static_jobs
from tests.processes import until
from wakeline.monitoring.catalogue import CATALOGUE
from wakeline.producers.formats.nmea.encode import to_nmea


def dashboard_queries():
    panels = json.loads((DEPLOY / "grafana/dashboards/wakeline.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel.get("targets", ())]
    return [query.replace("$__rate_interval", "1m").replace("$__range", "1h") for query in queries]


def test_prometheus_scrapes_a_cluster_and_every_panel_has_data(cluster, receiver, hook, model_folder, tmp_path):
    addresses = {f"wakeline-{role}": f"127.0.0.1:{free_port()}" for role in ("ingest", "worker", "console")}
    cluster.start("ingest", receiver[1], "--partitions", 2, "--listen", addresses["wakeline-ingest"])
    cluster.start("console", "--webhook", hook.url, "--listen", addresses["wakeline-console"])
    cluster.start("worker", "--model", model_folder, "--listen", addresses["wakeline-worker"]).says("took")
    with prometheus(tmp_path, static_jobs(addresses)) as ask, receiver[0].accept()[0] as line:
        until(lambda: ask("count(up == 1) == 3 and count(wakeline_reports_total == 0)"))
        line.sendall("".join(["noise\n", *to_nmea(traffic.eventful_traffic(3))]).encode())
        until(lambda: ask('wakeline_alerts_total{kind="unusual-motion"} > 0') and not alerting(ask))
        for query in dashboard_queries():
            whole, hiding, _ = query.partition(" and ")
            until(lambda whole=whole: print(whole) or ask(whole), 20)
            if hiding:
                assert all(float(series["value"][1]) > 0 for series in ask(query) if "[1h]" in whole)
                assert ask(query) or "alerts_total" not in query
    for address in addresses.values():
        exposed = httpx.get(f"http://{address}/metrics").text
        subprocess.run([program("promtool"), "check", "metrics"], input=exposed, text=True, check=True)
        assert "2198000" not in "".join(line.rpartition(" ")[0] for line in exposed.splitlines())


def test_every_metric_is_documented():
    page = (DEPLOY.parent / "docs/metrics.md").read_text()
    assert [metric.name for metric in CATALOGUE if f"`{metric.name}`" not in page or metric.help not in page] == []
