import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from deploy.services import Server, free_port
from deploy.tools import program
from tests.processes import until
from wakeline.consumers.sinks.alertmanager import Alertmanager
from wakeline.consumers.sinks.webhook import Webhook
from wakeline.consumers.store.history import History


@pytest.fixture
def hook():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.working:
                server.received.append(body)
            self.send_response(204 if server.working else 503)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.working, server.url = [], False, f"http://127.0.0.1:{server.server_port}/secret-path"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_failing_webhook_loses_nothing_even_over_a_restart(hook, hostile_output, tmp_path, caplog):
    history, stop, alerts = History(tmp_path), threading.Event(), hostile_output.alerts
    (output := Webhook(hook.url, history, stop)).start()
    history.add(alerts)
    until(lambda: output.failing)
    stop.set()
    output.join()
    hook.working, stop = True, threading.Event()
    Webhook(hook.url, History(tmp_path), stop).start()
    until(lambda: len(hook.received) >= len(alerts))
    stop.set()
    assert hook.received == alerts
    assert "status 503" in caplog.text and "secret-path" not in caplog.text


def test_a_silenced_alert_is_stored_but_not_sent(hook, hostile_output, tmp_path):
    history, stop, hook.working = History(tmp_path), threading.Event(), True
    (output := Webhook(hook.url, history, stop)).start()
    history.silence(None, "position-jump", 60)
    history.add(hostile_output.alerts)
    output.drain(30)
    stop.set()
    (held,) = [alert for alert in hostile_output.alerts if alert not in hook.received]
    assert (held["data"]["kind"], history.episode(held["data"]["episode"])["silenced"]) == ("position-jump", True)


def test_a_real_alertmanager_shows_an_episode_until_it_clears(hostile_output, tmp_path):
    (tmp_path / "settings.yml").write_text("route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
    port, history, stop = free_port(), History(tmp_path), threading.Event()
    flags = [f"--config.file={tmp_path}/settings.yml", f"--storage.path={tmp_path}", "--cluster.listen-address="]
    server = Server([program("alertmanager"), *flags, f"--web.listen-address=127.0.0.1:{port}"], tmp_path, port).start()
    *opening, cleared = [
        alert
        for alert in hostile_output.alerts
        if alert["subject"] == "219800002" and alert["data"]["severity"] != "info"
    ]

    def active():
        return [alert["labels"]["kind"] for alert in httpx.get(f"http://127.0.0.1:{port}/api/v2/alerts").json()]

    try:
        Alertmanager(f"http://127.0.0.1:{port}", history, stop).start()
        history.add(opening)
        until(lambda: active() == ["drift"])
        history.add([cleared])
        until(lambda: active() == [])
    finally:
        stop.set()
        server.stop()
