"""Two `wakeline console` processes on one cluster."""

import json
import signal
import threading
from contextlib import closing, suppress

import httpx
from kafka import KafkaProducer

from deploy.services import free_port
from tests import traffic
from tests.processes import until
from tests.stream.scenes import beacon
from wakeline.base.clients.kafka import Cluster
from wakeline.services.kafka_topics import ensure_topics


def distresses(count):
    messages = beacon(1).repeat(count)
    messages["mmsi"] = range(970010001, 970010001 + count)
    return [alert for alert in traffic.score(messages).alerts if alert["type"].endswith("raised")]


def publish(cluster, *alerts):
    with closing(KafkaProducer(bootstrap_servers=cluster.hosts)) as producer:
        for alert in alerts:
            producer.send(f"{cluster.prefix}.alerts", json.dumps(alert).encode(), alert["subject"].encode()).get(30)


class Console:
    def __init__(self, cluster, state, hook):
        address = f"127.0.0.1:{free_port()}"
        self.api = httpx.Client(base_url=f"http://{address}/api/", timeout=60)
        self._start = lambda **details: cluster.start(
            "console", "--state", state, "--listen", address, "--webhook", hook.url, **details
        )

    def start(self, **details):
        self.process = self._start(**details)
        return self

    def get(self, path):
        with suppress(httpx.TransportError):
            return self.api.get(path).json()

    def shows(self, count):
        until(lambda: len(self.get("alerts") or ()) == count)


def test_two_consoles_show_the_same_and_send_each_alert_once(cluster, hook, tmp_path):
    ensure_topics(Cluster(cluster.hosts, cluster.prefix), 1)
    first, second = (Console(cluster, tmp_path / name, hook).start() for name in ("first", "second"))
    alerts = distresses(14)
    publish(cluster, *alerts[:10])
    first.shows(10), second.shows(10)
    episode, hushed = alerts[0]["data"]["episode"], alerts[13]["data"]["mmsi"]
    first.api.put(f"alerts/{episode}/verdict", json={"verdict": "acknowledged", "operator": "A"}).raise_for_status()
    second.api.post(f"alerts/{episode}/comments", json={"comment": "Lifeboat launched"}).raise_for_status()
    silence = second.api.post("silences", json={"mmsi": hushed, "minutes": 60}).json()
    first.api.put("watch-list/219000001", json={"note": "Overdue"}).raise_for_status()
    until(lambda: all(first.get(path) == second.get(path) for path in ("alerts", "silences", "watch-list")))
    assert [said["action"] for said in second.get(f"alerts/{episode}")["log"]] == ["acknowledged", "comment"]
    until(lambda: len(hook.received) == 10)

    # The first is frozen with an alert claimed, which the receiver has not accepted.
    second.process.stop()
    frozen = threading.Event()

    def freeze(alert):
        hook.status = lambda alert: 204
        first.process.send_signal(signal.SIGSTOP)
        frozen.set()
        return 503

    hook.status = freeze
    publish(cluster, alerts[10])
    assert frozen.wait(90)
    second.start()
    publish(cluster, alerts[11], alerts[13])
    until(lambda: len(hook.received) == 12)
    first.process.send_signal(signal.SIGCONT)
    first.shows(13), second.shows(13)

    second.process.kill()
    publish(cluster, alerts[12])
    first.api.delete(f"silences/{silence['id']}").raise_for_status()
    until(lambda: len(hook.received) >= 14)
    first.process.stop()
    assert sorted(alert["id"] for alert in hook.received) == sorted(alert["id"] for alert in alerts)
