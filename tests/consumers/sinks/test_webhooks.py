"""What a webhook's receiver may ask for, and which alerts an output takes."""

import base64
import hmac
import re
import threading

import pytest
import standardwebhooks

from tests.consumers.outputs import DISTRESS_WITHIN_S, alert, distress
from tests.consumers.served import served
from tests.processes import until
from wakeline.base.errors import WakelineError
from wakeline.consumers.sinks.registry import forwarding
from wakeline.consumers.sinks.webhook import Webhook
from wakeline.consumers.store.history import History
from wakeline.consumers.store.silences import Silences

KEYS = b"an old key of 24 bytes..", b"a new key, which has 32 bytes..."
SECRETS = [f"whsec_{base64.b64encode(key).decode()}" for key in KEYS]


def ids(hook):
    return [each["id"] for each in hook.received]


def test_each_request_is_signed_with_every_secret(hook, forward):
    forward(Webhook, hook.url, webhook_secret=" ".join(SECRETS)).history.add([sent := alert(1, summary="Høj")])
    ((headers, body),) = until(lambda: hook.requests)
    signed = f"1 raised.{headers['webhook-timestamp']}.".encode() + body
    signatures = [f"v1,{base64.b64encode(hmac.digest(key, signed, 'sha256')).decode()}" for key in KEYS]
    assert (headers["webhook-id"], headers["webhook-signature"].split()) == ("1 raised", signatures)
    assert standardwebhooks.Webhook(SECRETS[1]).verify(body, dict(headers)) == sent
    assert headers["Content-Type"] == "application/cloudevents+json"


@pytest.mark.parametrize(
    ("headers", "pause"),
    [
        ({"Retry-After": "3600"}, "3600"),
        ({"Retry-After": "Sun, 06 Nov 1994 08:59:37 GMT", "Date": "Sun, 06 Nov 1994 08:49:37 GMT"}, "600"),
        ({"Retry-After": "Sunday, 06-Nov-94 08:59:37 GMT", "Date": "Sun Nov  6 08:49:37 1994"}, "600"),
        ({"Retry-After": "Fri, 31 Dec 9999 23:59:59 GMT"}, "86400"),
        ({"Retry-After": "Sun, 06 Nov 1994 08:59:37 GMT"}, "0.5"),
        ({"Retry-After": "soon"}, "0.5"),
    ],
)
def test_retry_after_is_heeded_as_seconds_or_as_a_date(hook, forward, caplog, headers, pause):
    hook.status, hook.headers = lambda alert: 429, headers
    forward(Webhook, hook.url).history.add([alert(1)])
    assert until(lambda: re.search(r"status 429\); trying again in (\S+) s", caplog.text))[1] == pause


def test_what_comes_during_an_asked_pause_is_counted_and_not_sent(hook, forward):
    hook.status, hook.headers = lambda alert: 503, {"Retry-After": "3600"}
    (sink := forward(Webhook, hook.url)).history.add([alert(1)])
    until(lambda: sink.failing)
    sink.history.add([distress()])
    until(lambda: sink.waiting == 2)
    assert len(hook.requests) == 1


def test_a_distress_does_not_wait_out_the_pause_after_another_alerts_failure(hook, forward, monkeypatch):
    hook.status = lambda alert: 500 if alert["id"] == "1 raised" else 204
    sink = forward(Webhook, hook.url)
    monkeypatch.setattr(sink, "_pause", lambda seconds, asked_s: Webhook._pause(sink, 3600, asked_s))
    sink.history.add([alert(1)])
    until(lambda: sink.failing)
    sink.history.add([distress()])
    until(lambda: ids(hook) == ["9000 raised"], DISTRESS_WITHIN_S)


def test_a_receiver_that_is_gone_is_left_alone_until_an_operator_asks(hook, tmp_path):
    hook.status = lambda alert: 410
    with served(tmp_path, forwarders={"webhook": [hook.url]}) as (client, state):
        state.history.add([alert(1), alert(2), alert(1, "cleared")])
        until(lambda: [(each["refused"], each["failing"]) for each in state.output_status()] == [(3, True)])
        assert len(hook.requests) == 1 and {each["reason"] for each in client.get("refused").json()} == {"status 410"}
        hook.status = lambda alert: 204
        client.post("refused/send").raise_for_status()
        state.history.add([alert(3)])
        until(lambda: ids(hook) == ["1 raised", "2 raised", "1 cleared", "3 raised"])
        until(lambda: not state.output_status()[0]["failing"])


EVENTS = [
    alert(1, severity="info"),
    alert(2),
    alert(3, kind="zone"),
    alert(2, "updated", "critical", kind="aground", related=["drift"]),
    *(alert(1, "cleared", "info"), alert(3, "cleared", kind="zone")),
    alert(2, "cleared", "critical", kind="aground", related=["drift"]),
]


@pytest.mark.parametrize(
    ("ending", "taken"),
    [
        ("", "1r 1c 2r 2u 2c 3r 3c"),
        ("#severity=warning", "2r 2u 2c 3r 3c"),
        ("#severity=Critical", "2u 2c"),
        ("#kinds=zone,aground", "2u 2c 3r 3c"),
        ("#kinds=drift&severity=warning", "2r 2u 2c"),
    ],
)
def test_an_output_takes_an_episode_from_when_it_fits_until_its_end(hook, forward, ending, taken):
    (sink := forward(Webhook, hook.url + ending)).history.add(EVENTS)
    sink.drain(60)
    assert [each[0] + each[2] for each in sorted(ids(hook), key=lambda each: each[0])] == taken.split()


def test_no_clearing_is_sent_if_all_that_the_output_takes_was_silenced(hook, forward):
    sink = forward(Webhook, f"{hook.url}#kinds=stopped")
    sink.history.add([alert(1)])
    Silences(sink.history).add(alert(1)["data"]["mmsi"], None, 60)
    sink.history.add([alert(1, change, kind="stopped", related=["drift"]) for change in ("updated", "cleared")])
    sink.history.add([alert(2, kind="stopped")])
    sink.drain(60)
    assert ids(hook) == ["2 raised"]


def test_an_output_keeps_its_place_when_its_selection_changes(hook, tmp_path, forward):
    Webhook(hook.url, history := History(tmp_path), threading.Event())
    history.add([alert(1), distress()])
    forward(Webhook, f"{hook.url}#severity=critical").drain(60)
    assert ids(hook) == ["9000 raised"]


@pytest.mark.parametrize(
    ("endings", "secret", "told"),
    [
        (["#severity=high"], None, "must be one of info, warning, critical, not 'high'"),
        (["#kinds=mayday"], None, "no kind of alert called 'mayday'"),
        (["#kinds="], None, "no kind of alert called ''"),
        (["#kind=distress"], None, "takes only severity= and kinds="),
        (["", "#severity=critical"], None, "given twice"),
        ([""], "whsec_c2hvcnQ=", "24 or more bytes in base64"),
        ([""], "not-base64-but-long-enough-for-a-key!", "24 or more bytes in base64"),
    ],
)
def test_a_wrong_setting_is_refused_at_once(hook, tmp_path, endings, secret, told):
    settings = {"webhook": [hook.url + ending for ending in endings], "webhook_secret": secret}
    with pytest.raises(WakelineError, match=told), forwarding(settings, History(tmp_path)):
        pass
