import re
import subprocess

import yaml

from deploy.services import free_port
from deploy.tools import program
from tests import traffic
from tests.deploy.prometheus import DEPLOY, alerting, prometheus, static_jobs
from tests.processes import until
from wakeline.producers.formats.nmea.encode import to_nmea

FOLDER = DEPLOY / "prometheus"


def test_each_rule_fires_when_it_should_and_is_documented():
    subprocess.run([program("promtool"), "test", "rules", FOLDER / "rules_test.yml"], check=True)
    settings = [FOLDER / name for name in ("prometheus.yml", "run.yml")]
    subprocess.run([program("promtool"), "check", "config", "--syntax-only", *settings], check=True)
    groups = yaml.safe_load((FOLDER / "rules.yml").read_text())["groups"]
    names = {rule["alert"] for group in groups for rule in group["rules"] if "alert" in rule}
    for path in (FOLDER / "rules_test.yml", DEPLOY.parent / "docs/metrics.md"):
        assert set(re.findall(r"Wakeline[A-Z]\w+", path.read_text())) == names


def test_a_run_sets_off_nothing_until_it_loses_its_feed_or_is_down(start, receiver, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    run = start("run", receiver[1], "--listen", address)
    with prometheus(tmp_path, static_jobs({"wakeline": address})) as ask, receiver[0].accept()[0] as line:
        line.sendall("".join(to_nmea(traffic.sail(219000001, [(10, 10, 45)]))).encode())
        until(lambda: ask("wakeline_reports_total > 0") and not alerting(ask))
        line.sendall(b"219000001;56.1;11.25\n" * 200)
        until(lambda: alerting(ask) == {"WakelineFeedLosing"})
        run.kill()
        until(lambda: alerting(ask) == {"WakelineDown"})
