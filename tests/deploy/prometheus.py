"""A real Prometheus with our rules, which scrapes and judges twice a second."""

from contextlib import contextmanager
from pathlib import Path

import httpx
import yaml

from deploy.services import Server, free_port
from deploy.tools import program

DEPLOY = Path(__file__).parents[2] / "deploy"


def static_jobs(addresses):
    return [{"job_name": job, "static_configs": [{"targets": [address]}]} for job, address in addresses.items()]


@contextmanager
def prometheus(folder, jobs):
    """Gives a function from a query to its series. Until the server is ready there are none."""
    settings = {
        "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
        "rule_files": [str(DEPLOY / "prometheus/rules.yml")],
        "scrape_configs": jobs,
    }
    (folder / "prometheus.yml").write_text(yaml.dump(settings))
    address = f"127.0.0.1:{(port := free_port())}"
    flags = f"--config.file={folder}/prometheus.yml", f"--storage.tsdb.path={folder}/series"
    server = Server([program("prometheus"), *flags, f"--web.listen-address={address}"], folder / "prometheus", port)

    def ask(query):
        answer = httpx.get(f"http://{address}/api/v1/query", params={"query": query}, timeout=60)
        assert answer.status_code in (200, 503), answer.text
        found = answer.json()["data"]["result"] if answer.is_success else []
        return [series for series in found if series["value"][1] != "NaN"]

    server.start()
    try:
        yield ask
    finally:
        server.stop()


def alerting(ask):
    """The rules that fire, or will if nothing changes."""
    return {series["metric"]["alertname"] for series in ask("ALERTS")}
