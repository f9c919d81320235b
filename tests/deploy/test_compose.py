import re
import subprocess

import click
import yaml

from tests.deploy.prometheus import DEPLOY
from wakeline.cli.main import wakeline
from wakeline.consumers.sinks.registry import FORWARDERS, setting_name

SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]


def test_compose_publishes_on_loopback_only_and_has_no_default_password():
    services = SERVICES.values()
    ports = [port for service in services for port in service.get("ports", ())]
    settings = [pair for service in services for pair in service.get("environment", {}).items()]
    secret = [
        value for name, value in settings if any(word in name for word in ("PASSWORD", "TOKEN", "AUTH", "SECRET"))
    ]
    assert ports and all(port.startswith(("127.0.0.1:", "${WAKELINE_UDP_ADDRESS:-127.0.0.1}:")) for port in ports)
    assert secret and all(value.startswith("${") and (":?" in value or value.endswith(":-}")) for value in secret)


def test_compose_hands_ingest_each_source_whole(tmp_path):
    (tmp_path / "wakeline").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "wakeline").chmod(0o755)
    sources = ["kafka://kafka:9092/raw?from=earliest&group=a", "udp://0.0.0.0:10110"]
    command = [word.replace("$$", "$") for word in SERVICES["ingest"]["entrypoint"]]
    settings = {"PATH": f"{tmp_path}:/usr/bin:/bin", "FEEDS": " ".join(sources)}
    assert subprocess.run(command, env=settings, capture_output=True, text=True).stdout.split()[1:3] == sources
    tags = [service.get("image", name) for name, service in SERVICES.items() if "build" in service]
    assert len(set(tags)) == len(tags)


def test_compose_passes_on_the_files_and_every_output_to_the_command_that_takes_them():
    wanted = {
        "worker": "ZONES WATCH_LIST BUDGET MUTE EXEMPT",
        "console": " ".join(setting_name(flag).upper() for kind in FORWARDERS for flag in (kind.flag, *kind.options)),
    }
    for role, names in wanted.items():
        taken = {option.envvar for option in wakeline.get_command(click.Context(wakeline), role).params}
        given, volumes = SERVICES[role]["environment"], SERVICES[role]["volumes"]
        mounts = {each["target"]: each["source"] for each in volumes if isinstance(each, dict)}
        for name in (f"WAKELINE_{name}" for name in names.split()):
            assert name in taken and given[name].startswith("${" + name + ":")
            if path := re.search(r":\+(.*)\}", given[name]):
                assert mounts[path[1]].startswith("${" + name + ":")


def test_the_chart_gives_each_role_the_secrets_that_compose_does():
    values = yaml.safe_load((DEPLOY / "helm" / "wakeline" / "values.yaml").read_text())
    for role in ("ingest", "console"):
        secrets = {name for name in SERVICES[role]["environment"] if re.search("PASSWORD|TOKEN|SECRET|NOTIFY", name)}
        unused = {"WAKELINE_REDIS_PASSWORD"} if role == "ingest" else set()
        assert secrets - set(values[role]["secretKeys"]) == unused
