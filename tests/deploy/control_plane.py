"""A Kubernetes control plane on loopback, with no nodes."""

import json
import secrets
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import yaml

from deploy.services import Server, free_port
from deploy.tools import program
from tests.processes import until

NAMESPACE = "watch"
_PROGRAMS = ("helm", "kubectl", "kube-apiserver", "kube-controller-manager", "etcd")


class Clients:
    """They are given no variable of the user's, so they can reach no other cluster."""

    def __init__(self, folder):
        self.settings_file = folder / "kubeconfig"
        self.variables = {"HOME": str(folder), "KUBECONFIG": str(self.settings_file)}

    def run(self, name, *words, fails=False, given=None):
        command = [shutil.which(name), *map(str, words)]
        result = subprocess.run(command, env=self.variables, input=given, capture_output=True, text=True, timeout=120)
        assert fails is None or bool(result.returncode) == fails, result.stdout + result.stderr
        return result.stderr if fails else result.stdout

    def get(self, *what):
        found = json.loads(self.run("kubectl", "get", *what, "--output=json"))
        return found.get("items", found)


def _api_server(folder, etcd_port, token):
    port, key = free_port(), folder / "accounts.key"
    subprocess.run([program("openssl"), "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    (folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    flags = [
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={port}"),
        *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24"),
        *(f"--etcd-servers=http://127.0.0.1:{etcd_port}", f"--cert-dir={folder}", f"--token-auth-file={folder}/tokens"),
        *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
        *("--service-account-issuer=https://127.0.0.1", "--authorization-mode=RBAC"),
    ]
    return Server([shutil.which("kube-apiserver"), *flags], folder / "api", port)


@contextmanager
def control_plane(folder):
    missing = [name for name in _PROGRAMS if not shutil.which(name)]
    assert not missing, f"put these on the PATH, as docs/deploy.md says: {', '.join(missing)}"
    clients, token, port = Clients(folder), secrets.token_hex(16), free_port()
    address, peers = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{free_port()}"
    flags = [f"--{use}-client-urls={address}" for use in ("listen", "advertise")]
    flags += [f"--{use}-peer-urls={peers}" for use in ("listen", "initial-advertise")]
    flags += [f"--initial-cluster=default={peers}", f"--data-dir={folder}/etcd/data"]
    with ExitStack() as running:
        running.callback(Server([shutil.which("etcd"), *flags], folder / "etcd", port).start().stop)
        running.callback((api := _api_server(folder, port, token).start()).stop)
        server = {"server": f"https://127.0.0.1:{api.port}", "certificate-authority": str(folder / "apiserver.crt")}
        settings = {
            "clusters": [{"name": "own", "cluster": server}],
            "users": [{"name": "own", "user": {"token": token}}],
            "contexts": [{"name": "own", "context": {"cluster": "own", "user": "own", "namespace": NAMESPACE}}],
            "current-context": "own",
        }
        clients.settings_file.write_text(yaml.dump(settings))
        until(lambda: clients.run("kubectl", "get", "--raw=/readyz", fails=None) == "ok")
        flags = [f"--kubeconfig={clients.settings_file}", "--secure-port=0", "--leader-elect=false"]
        flags += ["--controllers=statefulset,disruption,serviceaccount,garbagecollector"]
        log = running.enter_context((folder / "controllers.log").open("w"))
        command = [shutil.which("kube-controller-manager"), *flags]
        controllers = running.enter_context(subprocess.Popen(command, env=clients.variables, stdout=log, stderr=log))
        running.callback(controllers.kill)
        clients.run("kubectl", "create", "namespace", NAMESPACE)
        clients.run("kubectl", "label", "namespace", NAMESPACE, "pod-security.kubernetes.io/enforce=restricted")
        yield clients
