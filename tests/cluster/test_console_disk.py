"""A cluster's console on a disk that is full or damaged."""

from tests.cluster.test_two_consoles import Console, distresses, publish
from tests.disks import small_disk, spoil
from tests.processes import until
from wakeline.base.clients.kafka import Cluster
from wakeline.services.kafka_topics import ensure_topics


def test_a_console_started_on_a_full_disk_sends_a_distress_and_stores_it_later(cluster, hook, tmp_path):
    ensure_topics(Cluster(cluster.hosts, cluster.prefix), 1)
    with small_disk(tmp_path / "disk") as disk:
        disk.fill()
        console = Console(cluster, disk.path, hook).start(command=disk.command)
        publish(cluster, *(alerts := distresses(1)))
        until(lambda: hook.received or console.process.poll() is not None)
        assert hook.received == alerts
        until(lambda: "history.sqlite" in (console.get("status")["trouble"] or ""))
        disk.make_room()
        console.process.stop()
        (history,) = disk.outside.glob("*/history.sqlite*")
        assert alerts[0]["id"].encode() in history.read_bytes()


def test_a_console_fills_a_damaged_history_again_and_repeats_nothing(cluster, hook, tmp_path):
    ensure_topics(Cluster(cluster.hosts, cluster.prefix), 1)
    console, alerts = Console(cluster, tmp_path / "state", hook).start(), distresses(2)
    publish(cluster, alerts[0])
    until(lambda: hook.received)
    console.api.put(f"alerts/{alerts[0]['data']['episode']}/verdict", json={"verdict": "false"}).raise_for_status()
    intruder = Console(cluster, tmp_path / "state", hook).start().process
    assert intruder.wait(60) == 1 and "its own --state" in intruder.log
    spoil(*tmp_path.glob("state/*/history.sqlite"), "events")
    publish(cluster, alerts[1])
    until(lambda: len(hook.received) >= 2 or console.process.poll() is not None)
    until(lambda: [each["verdict"] for each in console.get("alerts") or ()] == [None, "false"], 30)
    console.process.stop()
    assert hook.received == alerts
