import json
import subprocess
from pathlib import Path

import httpx
import yaml

from deploy.services import Server, free_port
from deploy.tools import program
from tests import traffic
from tests.processes import until
from wakeline.monitoring.catalogue import CATALOGUE
from wakeline.producers.formats.nmea.encode import to_nmea

ROOT = Path(__file__).parents[2]


def test_prometheus_scrapes_a_cluster_and_every_panel_has_data(cluster, receiver, model_folder, tmp_path):
    addresses = {role: f"127.0.0.1:{free_port()}" for role in ("ingest", "worker")}
    cluster.start("ingest", receiver[1], "--partitions", 2, "--listen", addresses["ingest"])
    cluster.start("worker", "--model", model_folder, "--listen", addresses["worker"]).says("took")
    jobs = [
        {"job_name": f"wakeline-{role}", "static_configs": [{"targets": [address]}]}
        for role, address in addresses.items()
    ]
    settings = {
        "global": {"scrape_interval": "500ms"},
        "rule_files": [str(ROOT / "deploy/prometheus/rules.yml")],
        "scrape_configs": jobs,
    }
    (tmp_path / "prometheus.yml").write_text(yaml.dump(settings))
    port = free_port()
    flags = [
        f"--config.file={tmp_path}/prometheus.yml",
        f"--storage.tsdb.path={tmp_path}/series",
        f"--web.listen-address=127.0.0.1:{port}",
    ]
    prometheus = Server([program("prometheus"), *flags], tmp_path / "prometheus", port).start()

    def has_data(query):
        answer = httpx.get(
            f"http://127.0.0.1:{port}/api/v1/query", params={"query": query.replace("$__rate_interval", "1m")}
        )
        return answer.is_success and any(series["value"][1] != "NaN" for series in answer.json()["data"]["result"])

    panels = json.loads((ROOT / "deploy/grafana/dashboards/wakeline.json").read_text())["panels"]
    try:
        until(lambda: has_data("count(up == 1) == 2 and count(wakeline_reports_total == 0)"))
        with receiver[0].accept()[0] as line:
            line.sendall("".join(["noise\n", *to_nmea(traffic.eventful_traffic(3))]).encode())
            until(lambda: has_data('wakeline_alerts_total{kind="unusual-motion"} > 0'))
            for query in [target["expr"] for panel in panels for target in panel.get("targets", ())]:
                until(lambda query=query: print(query) or has_data(query), 20)
    finally:
        prometheus.stop()
    assert [panel["title"] for panel in panels if panel["type"] == "row"] == ["Feed", "Pipeline", "Models", "Alerts"]
    for address in addresses.values():
        exposed = httpx.get(f"http://{address}/metrics").text
        subprocess.run([program("promtool"), "check", "metrics"], input=exposed, text=True, check=True)
        assert "2198000" not in "".join(line.rpartition(" ")[0] for line in exposed.splitlines())


def test_the_alert_rules_fire_when_they_should():
    subprocess.run([program("promtool"), "test", "rules", ROOT / "deploy/prometheus/rules_test.yml"], check=True)
    subprocess.run(
        [program("promtool"), "check", "config", "--syntax-only", ROOT / "deploy/prometheus/prometheus.yml"], check=True
    )


def test_every_metric_is_documented():
    page = (ROOT / "docs/metrics.md").read_text()
    assert [metric.name for metric in CATALOGUE if f"`{metric.name}`" not in page or metric.help not in page] == []


def test_compose_publishes_on_loopback_only_and_has_no_default_password():
    services = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"].values()
    ports = [port for service in services for port in service.get("ports", ())]
    settings = [pair for service in services for pair in service.get("environment", {}).items()]
    secret = [value for name, value in settings if any(word in name for word in ("PASSWORD", "TOKEN", "AUTH"))]
    assert ports and all(port.startswith(("127.0.0.1:", "${WAKELINE_UDP_ADDRESS:-127.0.0.1}:")) for port in ports)
    assert secret and all(value.startswith("${") and (":?" in value or value.endswith(":-}")) for value in secret)


def test_compose_hands_ingest_each_source_whole(tmp_path):
    services = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]
    (tmp_path / "wakeline").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "wakeline").chmod(0o755)
    sources = ["kafka://kafka:9092/raw?from=earliest&group=a", "udp://0.0.0.0:10110"]
    command = [word.replace("$$", "$") for word in services["ingest"]["entrypoint"]]
    settings = {"PATH": f"{tmp_path}:/usr/bin:/bin", "FEEDS": " ".join(sources)}
    assert subprocess.run(command, env=settings, capture_output=True, text=True).stdout.split()[1:3] == sources
    tags = [service.get("image", name) for name, service in services.items() if "build" in service]
    assert len(set(tags)) == len(tags)
