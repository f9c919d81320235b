"""Who may do what in the console, and under which name."""

import re
import ssl

import httpx
import pytest
import trustme

from tests.consumers.events import event
from tests.consumers.served import PASSWORD, home, served
from tests.processes import until, wakeline
from wakeline.base.clients.redis import connect
from wakeline.base.errors import WakelineError
from wakeline.consumers.console import guessing
from wakeline.consumers.store.accounts import ROLES, Accounts
from wakeline.consumers.store.checkpoint import CheckpointStore

TOKEN = "a-long-enough-token"
OPEN = {"GET /healthz", "GET /readyz", "POST /api/session", "DELETE /api/session"}


@pytest.fixture
def console(tmp_path):
    with served(tmp_path, token=TOKEN) as (client, state):
        state.history.add([event(1)])
        yield client, state


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def sign_in(client, name, password=PASSWORD):
    return client.post("session", json={"name": name, "password": password})


def operations(client, **details):
    spec = client.get(f"{home(client)}openapi.json", **details).json()
    for path, methods in spec["paths"].items():
        for method, operation in methods.items():
            yield method.upper(), path, home(client) + re.sub(r"\{\w+\}", "1", path[1:]), operation, spec


def test_every_route_under_each_role_and_none(console):
    client, state = console
    callers = {None: {}} | {role: bearer(state.accounts.put_token(role, role)) for role in ROLES}
    walked = list(operations(client, headers=callers["viewer"]))
    assert len(walked) > 45
    for method, path, url, _, _ in walked:
        least = 3 if path.startswith("/api/accounts") else 1 if method == "GET" else 2
        for rank, headers in enumerate(callers.values()):
            with client.stream(method, url, headers=headers) as answer:
                refusal = answer.status_code if answer.status_code in (401, 403, 500) else None
            is_allowed = f"{method} {path}" in OPEN or rank >= least
            assert refusal == (None if is_allowed else 403 if rank else 401), (method, path, rank)


def test_no_route_passes_over_a_field_or_a_parameter(console):
    client, _ = console
    client.headers.update(bearer(TOKEN))
    for method, path, url, operation, spec in operations(client):
        if path.startswith(("/api", "/handover")) and not path.startswith("/api/accounts"):
            answer = client.request(method, f"{url}?zone=x")
            assert answer.status_code == 422 and "'zone'" in answer.text, (method, path)
        if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
            model = spec["components"]["schemas"][body["schema"]["$ref"].rpartition("/")[2]]
            assert model["additionalProperties"] is False, path
    assert client.post("silences", json={"kind": "zone", "zone": "Reef", "minutes": 5}).status_code == 422
    assert client.get("alerts?kind=drift&kind=zone").status_code == 422
    halved = {"content": rb'{"comment": "\ud83d"}', "headers": {"Content-Type": "application/json"}}
    assert client.post("alerts/000001/comments", **halved).status_code == 422
    assert client.get("silences").json() == []


def test_every_change_is_logged_under_the_signed_in_name(console):
    client, state = console
    state.accounts.put_user("Åsa", "officer", PASSWORD)
    sign_in(client, " åSA").raise_for_status()
    other, point = {"operator": "Bo"}, {"geometry": {"type": "Point", "coordinates": [15, 55]}}
    client.put("alerts/000001/verdict", json=other | {"verdict": "false"}).raise_for_status()
    client.put("watch-list/219000001", json=other).raise_for_status()
    client.delete("watch-list/219000001?operator=Bo").raise_for_status()
    for path, body in {
        "silences": {"kind": "drift", "minutes": 5},
        "routines": point | {"kinds": ["drift"]},
        "rules": point | {"properties": {"name": "Reef"}},
    }.items():
        made, again = (client.post(path, json=body | other).raise_for_status().json() for _ in range(2))
        assert made["id"] == again["id"]
        client.delete(f"{path}/{made['id']}").raise_for_status()
    log = client.get("log").json()[::-1]
    assert {each["operator"] for each in log} == {"Åsa"}
    assert [each["what"] for each in log] == [
        "alert",
        *sorted(["watch list", "silence"] * 2)[::-1],
        *["routine"] * 2,
        *["rule"] * 2,
    ]
    client.cookies.clear()
    client.post("alerts/000001/comments", json={"comment": "Me", "operator": "Åsa"}, headers=bearer(TOKEN))
    assert client.get("log", headers=bearer(TOKEN)).json()[0]["operator"] == "Åsa (shared token)"


@pytest.mark.parametrize("ending", ["sign-out", "removal", "new password", "token's sign-out"])
def test_a_session_that_has_ended_is_worth_nothing(console, ending):
    client, state = console
    state.accounts.put_user("Bo", "viewer", PASSWORD)
    answer = sign_in(client, "", TOKEN) if ending.startswith("token") else sign_in(client, "Bo")
    assert "HttpOnly" in answer.headers["set-cookie"]
    with httpx.Client(base_url=client.base_url, cookies=dict(client.cookies), timeout=30) as other_tab:
        with other_tab.stream("GET", "events") as stream:
            assert stream.status_code == 200
            if ending == "removal":
                state.accounts.remove("bo")
            elif ending == "new password":
                state.accounts.put_user("Bo", None, PASSWORD + "2")
            else:
                client.delete("session")
            state.history.add([event(2)])
            assert b"event: alert" not in stream.read()
        assert other_tab.get("alerts").status_code == 401


def test_guessing_is_limited_and_locks_out_no_session_or_program(console, monkeypatch):
    client, state = console
    state.accounts.put_user("Bo", "viewer", PASSWORD)
    program = bearer(state.accounts.put_token("Prometheus", None))
    assert {client.get("status", headers=bearer("an old token")).status_code for _ in range(30)} == {401}
    sign_in(client, "Bo").raise_for_status()
    with httpx.Client(base_url=client.base_url, timeout=30) as guesser:
        assert [sign_in(guesser, "bo", "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
        assert sign_in(guesser, "Bo").headers["Retry-After"].isdigit()
        assert [guesser.get("status", headers=bearer(number)).status_code for number in range(20)][-1] == 429
        assert guesser.get("status", headers=program).is_success and client.get("status").is_success
        monkeypatch.setattr(guessing, "WINDOW_S", 0)
        assert sign_in(guesser, "Bo").is_success


@pytest.mark.parametrize(("proxy", "statuses"), [("127.0.0.0/8", [204, 403, 401]), ("192.0.2.1", [401] * 3)])
def test_only_a_trusted_proxy_names_the_user(tmp_path, proxy, statuses):
    with served(tmp_path, trusted_proxy=[proxy]) as (client, state):
        state.accounts.put_user("åsa@example.org", "officer", None)
        callers = [
            {"X-Forwarded-User": name.encode(), "X-Forwarded-For": "192.0.2.1"}
            for name in ("Åsa@example.org", "Bo", "")
        ]
        assert [client.put("watch-list/1", json={}, headers=each).status_code for each in callers] == statuses
        assert sign_in(client, "åsa@example.org", " ").status_code == 401


def test_it_serves_tls_itself(tmp_path):
    authority, trusting = trustme.CA(), ssl.create_default_context()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := str(tmp_path / "own.pem"))
    authority.configure_trust(trusting)
    with served(tmp_path, verify=trusting, tls_cert=pem, token=TOKEN) as (client, _):
        assert "Secure" in sign_in(client, "", TOKEN).headers["set-cookie"] and client.get("alerts").json() == []
    with pytest.raises(WakelineError, match="must be PEM files"), served(tmp_path, tls_cert=__file__):
        pass


def test_the_command_keeps_accounts_for_a_running_console_and_stores_no_secret(tmp_path):
    def user(*arguments, **details):
        return wakeline("user", *arguments, "--state", tmp_path, **details)

    with served(tmp_path) as (client, _):
        assert client.get("alerts").is_success
        assert "12 to 200" in user("add", "Bo", input="short\n", fails=True).stderr
        user("add", "Bo", "--role", "Admin", input=f"{PASSWORD}\n")
        token = user("token", "Pager").stdout.strip()
        assert client.get("alerts").status_code == 401 and client.get("alerts", headers=bearer(token)).is_success
        assert re.search(r"Bo +admin +user.*Pager +viewer +token", user("list").stdout, re.DOTALL)
        stored = tmp_path / "accounts.json"
        assert "$argon2id$" in stored.read_text() and token not in stored.read_text()
        assert stored.stat().st_mode & 0o777 == 0o600
        user("remove", "pager")
        assert client.get("alerts", headers=bearer(token)).status_code == 401
        sign_in(client, "Bo").raise_for_status()
        assert client.delete("accounts/bo").status_code == 422
    stored.write_text("{")
    with served(tmp_path) as (client, _):
        assert client.get("alerts").status_code == 401, "damage must not open it to all"


def test_consoles_share_accounts_and_sessions_and_put_back_what_redis_loses(tmp_path, redis):
    connection = connect(f"redis://127.0.0.1:{redis.port}", None, patience_s=1)
    shelf_of = CheckpointStore(connection, "test").shelf
    Accounts(None, shelf_of).put_user("Bo", "officer", PASSWORD)
    with served(tmp_path / "a", shelf_of) as (one, first), served(tmp_path / "b", shelf_of) as (other, second):
        one.headers["Host"] = other.headers["Host"] = "watch.example"
        other.headers["Cookie"] = sign_in(one, "Bo").headers["set-cookie"].partition(";")[0]
        other.put("watch-list/7", json={}).raise_for_status()
        connection.flushall()
        until(lambda: second.exchange() or first.exchange() or first.orders.vessels.all())
        assert Accounts(None, shelf_of).named("bo")
        other.delete("session")
        first.exchange()
        assert one.get("alerts", headers={"Cookie": other.headers["Cookie"]}).status_code == 401
        redis.stop()
        assert sign_in(one, "Bo").is_success
        redis.start()


def test_the_guard_asks_once_a_request_whether_there_are_accounts(console, monkeypatch):
    client, asked = console[0], []
    monkeypatch.setattr(Accounts, "are_in_use", property(asked.append))
    statuses = [client.get("alerts", headers=headers).status_code for headers in (bearer(TOKEN), {})]
    assert (statuses, len(asked)) == ([200, 401], 2)
