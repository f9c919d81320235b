"""E-mail against a real mail server, and chat against Apprise's plain JSON."""

import threading
from email import message_from_bytes, policy
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller

from deploy.services import free_port
from tests.consumers.outputs import alert, distress, raise_a_distress_behind_others
from tests.processes import until, wakeline
from wakeline.consumers.sinks.notifier import Notifier
from wakeline.consumers.store.history import History


@pytest.fixture
def mail():
    async def take(server, session, envelope):
        if box.refusals:
            return box.refusals.pop()
        box.letters.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    port = free_port()
    url = f"mailto://127.0.0.1:{port}?from=wakeline@example.org&to=watch@example.org"
    box = SimpleNamespace(url=url, letters=[], refusals=[], subjects=lambda: [each["Subject"] for each in box.letters])
    (server := Controller(SimpleNamespace(handle_DATA=take), "127.0.0.1", port, ready_timeout=60)).start()
    yield box
    server.stop()


def test_a_distress_is_mailed_before_any_other_alert_that_waits(mail, forward):
    history = forward(Notifier, mail.url).history
    subjects = raise_a_distress_behind_others(history, mail.subjects, lambda: len(mail.letters) > 1)
    assert subjects[:2] == ["Warning: drift, 219000001", "Critical: distress, 219009001"]
    assert (mail.letters[1]["To"], mail.letters[1].get_body().get_content().splitlines()) == (
        "watch@example.org",
        ["Adrift.", "", "Time: 2024-03-04T12:30:00Z", "Position: 55.5000°N, 15.2500°W", "MMSI: 219009001"],
    )


def test_a_letter_that_the_server_puts_off_is_sent_again_and_a_name_stays_text(mail, forward, caplog):
    mail.refusals.append("451 Try later")
    name = "<b>Ø</b>\r\nBcc: x"
    forward(Notifier, mail.url).history.add([alert(1, vessel={"name": name}, summary="<b>Ø</b> is adrift.")])
    (letter,) = until(lambda: mail.letters)
    assert "The notifier by E-Mail failed" in caplog.text
    assert "<b>Ø</b>" in letter["Subject"] and "Bcc" not in letter
    assert (letter.get_content_type(), letter.get_content().splitlines()[0]) == ("text/plain", "<b>Ø</b> is adrift.")


def test_a_chat_gets_no_notes_and_more_of_the_same_only_now_and_then(hook, forward):
    nowhere = {"lat": None, "lon": None}
    moves = [distress("updated", later_s=later_s, news="more", summary=f"{later_s}") for later_s in (10, 20, 909, 910)]
    sink = forward(Notifier, hook.url.replace("http", "json"))
    sink.history.add([alert(1, severity="info"), distress(position=nowhere, summary="@everyone"), *moves])
    sink.history.add([distress("cleared", later_s=911, news="ended", summary="Over.")])
    sink.drain(60)
    assert [(each["title"].partition(":")[0], each["type"], each["message"].split()[0]) for each in hook.received] == [
        ("Critical", "failure", "@\N{ZERO WIDTH SPACE}everyone"),
        ("Critical update", "failure", "10"),
        ("Critical update", "failure", "910"),
        ("Closed", "info", "Over."),
    ]


def test_no_token_is_shown_of_an_address_good_or_bad(tmp_path):
    history, stop = History(tmp_path), threading.Event()
    sink = Notifier("slack://Tsecret/Bsecret/Csecret/#watch#severity=critical", history, stop)  # it is never started
    assert (sink.name, sink.url[-7:], sink.selection.severity) == ("notifier by Slack", "/#watch", "critical")
    refused = wakeline("run", "-", "--notify", "slak://secret", "--state", tmp_path / "state", fails=True, input="")
    assert "not one that Apprise can use" in refused.stderr and "secret" not in refused.stderr
