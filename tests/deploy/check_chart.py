"""The Helm chart on a real API server and its controllers. It is run by name, as docs/deploy.md says.

There is no kubelet, so each pod's command is run here as a plain process, on a loopback address of its own.
"""

import base64
import json
import os
from contextlib import ExitStack, suppress

import httpx
import pytest
import yaml

from deploy.services import ReplicatedRedis
from tests import traffic
from tests.deploy.control_plane import NAMESPACE, control_plane
from tests.deploy.prometheus import DEPLOY, alerting, prometheus
from tests.processes import until
from wakeline.producers.formats.nmea.encode import to_nmea

CHART, TOKEN, ROLES = DEPLOY / "helm/wakeline", "a long password", ("console", "ingest", "worker")
LEAST = {"image": "wakeline:local", "kafka": "kafka:9092", "redis": "redis://redis", "sources": ["tcp://roof:10110"]}
SECRETS = {"secrets": {"WAKELINE_TOKEN": TOKEN}}


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("kubernetes")) as clients:
        yield clients


def install(plane, release, values, **details):
    return plane.run("helm", "upgrade", "--install", release, CHART, "--values=-", given=json.dumps(values), **details)


def pods_of(plane, release):
    def all_made():
        pods = plane.get("pods", f"--selector=app.kubernetes.io/instance={release}")
        return len(pods) == 2 * len(ROLES) and pods

    return until(all_made)


def mark_ready(plane, pod, address="127.0.0.1"):
    status = {"phase": "Running", "podIP": address, "conditions": [{"type": "Ready", "status": "True"}]}
    patch = json.dumps({"status": status})
    plane.run("kubectl", "patch", "pod", pod["metadata"]["name"], "--subresource=status", "--patch", patch)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (LEAST, "WAKELINE_TOKEN"),
        (LEAST | {"secrets": {"WAKELINE_TOKEN": "short"}}, "WAKELINE_TOKEN"),
        (LEAST | SECRETS | {"kafka": ""}, "kafka"),
        (LEAST | SECRETS | {"sources": ["today.csv"]}, "sources"),
        (LEAST | SECRETS | {"workers": {"replicas": 3}}, "workers"),
        (LEAST | SECRETS | {"settings": {"redis-password": "x"}}, "is a secret"),
        (LEAST | {"secrets": {"WAKELINE_TOKEN": TOKEN, "WAKELINE_WEBHOK": "x"}}, "no role's secretKeys"),
    ],
)
def test_wrong_values_are_refused_by_name(plane, values, cause):
    assert cause in install(plane, "wrong", values, fails=True)


def test_every_option_passes_strict_validation_and_gives_restricted_pods(plane):
    release = "x" * 53  # the longest that Helm takes
    values = LEAST | {"existingSecret": "own", "certificatesSecret": "pems", "modelClaim": "model"}
    values |= {"storageClass": "fast", "imagePullSecrets": [{"name": "pull"}], "nodeSelector": {"pool": "watch"}}
    values |= {"ingest": {"udpPorts": [10110], "serviceType": "LoadBalancer"}, "tolerations": [{"operator": "Exists"}]}
    rendered = plane.run("helm", "template", release, CHART, "--values=-", given=json.dumps(values))
    strictly = "--dry-run=server", "--validate=strict", "--warnings-as-errors"
    plane.run("kubectl", "create", *strictly, "--filename=-", given=rendered)
    install(plane, release, values)
    pods_of(plane, release)
    for service in plane.get("services"):
        selector = ",".join(map("=".join, service["spec"]["selector"].items()))
        wanted = {"pods": 6, "console": 2, "0": 1, "1": 1}[service["metadata"]["name"].rpartition("-")[2]]
        assert len(plane.get("pods", f"--selector={selector}")) == wanted
    plane.run("helm", "uninstall", release, "--cascade=foreground", "--wait")
    until(lambda: not plane.get("pods"))
    assert len(plane.get("persistentvolumeclaims")) == 4  # the spools and the histories outlast it


def test_a_drain_or_a_change_takes_one_of_each_pair_at_a_time(plane):
    def evict(name, **details):
        eviction = json.dumps({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}})
        path = f"--raw=/api/v1/namespaces/{NAMESPACE}/pods/{name}/eviction"
        return plane.run("kubectl", "create", path, "--filename=-", given=eviction, **details)

    def all_ready():
        for pod in pods_of(plane, "pairs"):
            mark_ready(plane, pod)
        until(lambda: [each["status"]["disruptionsAllowed"] for each in plane.get("pdb")] == [1, 1, 1])

    def ready_ones():
        return [pod["metadata"]["name"] for pod in pods_of(plane, "pairs") if pod["status"]["phase"] == "Running"]

    install(plane, "pairs", LEAST | SECRETS)
    all_ready()
    for role in ROLES:
        evict(f"pairs-wakeline-{role}-0")
        assert "disruption budget" in evict(f"pairs-wakeline-{role}-1", fails=True)
    all_ready()
    install(plane, "pairs", LEAST | SECRETS | {"watchList": "mmsi\n219000001\n"})
    until(lambda: ready_ones() == [f"pairs-wakeline-{role}-0" for role in ROLES])
    plane.run("helm", "uninstall", "pairs", "--cascade=foreground", "--wait")
    until(lambda: not plane.get("pods"))


def as_process(plane, pod, address, root):
    """The pod's arguments and variables, with its volumes laid out under `root`."""
    (container,), volumes = pod["spec"]["containers"], {each["name"]: each for each in pod["spec"]["volumes"]}
    for mount in container["volumeMounts"]:
        (folder := root / mount["mountPath"][1:]).mkdir(parents=True)
        if files := volumes[mount["name"]].get("configMap"):
            for name, content in plane.get("configmap", files["name"])["binaryData"].items():
                (folder / name).write_bytes(base64.b64decode(content))
    variables = plane.get("configmap", container["envFrom"][0]["configMapRef"]["name"])["data"]
    for variable in container["env"]:
        source = variable["valueFrom"]["secretKeyRef"]
        if value := plane.get("secret", source["name"])["data"].get(source["key"]):
            variables[variable["name"]] = base64.b64decode(value).decode()
    arguments = [word.replace("0.0.0.0", address).replace("=/", f"={root}/") for word in container["args"]]
    return arguments, {name: f"{root}{value}" if value.startswith("/") else value for name, value in variables.items()}


def passes_probes(pod, address):
    (container,) = pod["spec"]["containers"]
    paths = [container[f"{kind}Probe"]["httpGet"]["path"] for kind in ("startup", "liveness", "readiness")]
    with suppress(httpx.TransportError):
        return all(httpx.get(f"http://{address}:{container['ports'][0]['containerPort']}{p}").is_success for p in paths)


def discovering_jobs(plane, folder):
    """As shipped, but from outside the cluster."""
    (job,) = yaml.safe_load((DEPLOY / "prometheus/kubernetes.yml").read_text())["scrape_configs"]
    job["kubernetes_sd_configs"][0] |= {
        "kubeconfig_file": str(plane.settings_file),
        "namespaces": {"names": [NAMESPACE]},
    }
    (folder / "token").write_text(TOKEN)
    return [job | {"authorization": {"credentials_file": str(folder / "token")}}]


def test_the_pods_commands_keep_a_watch_together(plane, kafka, receiver, hook, start, tmp_path):
    ships = [traffic.sail(mmsi, [(10, 10, 45)]) for mmsi in (219000001, 219000002)]
    with ExitStack() as stack:
        (redis := ReplicatedRedis(tmp_path / "redis")).start()
        stack.callback(redis.stop)
        values = LEAST | {"kafka": f"127.0.0.1:{kafka.port}", "redis": redis.url, "sources": [f"roof={receiver[1]}"]}
        values |= {"secrets": {"WAKELINE_TOKEN": TOKEN, "WAKELINE_WEBHOOK": hook.url}}
        values |= {"watchList": "mmsi\n219000001\n219000002\n", "settings": {"exempt": [219000002], "partitions": 2}}
        install(plane, "wakeline", values)
        pods = {f"127.0.86.{number}": pod for number, pod in enumerate(pods_of(plane, "wakeline"), 1)}
        for address, pod in pods.items():
            arguments, variables = as_process(plane, pod, address, tmp_path / pod["metadata"]["name"])
            assert ("WAKELINE_TOKEN" in variables) == (arguments[0] == "console")
            start(*arguments, env=os.environ | variables)
        for address, pod in pods.items():
            until(lambda pod=pod, address=address: passes_probes(pod, address), 300)
            mark_ready(plane, pod, address)
        for _ in range(2):
            stack.enter_context(receiver[0].accept()[0]).sendall("".join(to_nmea(traffic.together(*ships))).encode())
        until(lambda: hook.received, 180)
        ask = stack.enter_context(prometheus(tmp_path, discovering_jobs(plane, tmp_path)))
        until(lambda: ask("count(count by (job) (up == 1) == 2) == 3") and not alerting(ask))
        raised = [alert for alert in hook.received if alert["type"] == "wakeline.alert.raised"]
        assert [(alert["subject"], alert["data"]["kind"]) for alert in raised] == [("219000001", "watch-list")]
