"""Finds the programs that the tests and `make services` need, and installs those that are missing."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

HOME = Path(__file__).resolve().parents[1] / ".services"
KAFKA_VERSION, TAKY_VERSION = "4.3.0", "0.10"
# The names that each program goes by, and its Debian package.
_PROGRAMS = {
    "java": ((), "default-jre-headless"),
    "mvn": ((), "maven"),
    "redis-server": ((), "redis-server"),
    "prometheus": ((), "prometheus"),
    "promtool": ((), "prometheus"),
    "alertmanager": (("prometheus-alertmanager",), "prometheus-alertmanager"),
    "mosquitto": (("/usr/sbin/mosquitto",), "mosquitto"),
    "mosquitto_passwd": ((), "mosquitto"),
    "mosquitto_pub": ((), "mosquitto-clients"),
    "mosquitto_sub": ((), "mosquitto-clients"),
    "kcat": ((), "kcat"),
    "openssl": ((), "openssl"),
    "cc": ((), "build-essential"),
    "chromium": (("chromium-browser", "google-chrome"), "chromium"),
}
_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion><groupId>wakeline</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{KAFKA_VERSION}</version>
  </dependency></dependencies>
</project>
"""


def _find(name: str) -> str | None:
    return next(filter(None, map(shutil.which, (name, *_PROGRAMS[name][0]))), None)


def _install(names: list[str]) -> None:
    packages = sorted({_PROGRAMS[name][1] for name in names})
    if not shutil.which("apt-get"):
        raise RuntimeError(f"install these, and try again: {', '.join(names)}")
    print(f"Installing {', '.join(packages)}", flush=True)
    apt = [
        *(["sudo"] if os.geteuid() else []),
        "env",
        "DEBIAN_FRONTEND=noninteractive",
        "apt-get",
        "-qq",
        "-o",
        "DPkg::Lock::Timeout=300",
    ]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run(
        [*apt, "install", "--yes", "--no-install-recommends", *packages], check=True, stdout=subprocess.DEVNULL
    )


def program(name: str) -> str:
    if not _find(name):
        _install([name])
    if not (path := _find(name)):
        raise RuntimeError(f"{name} is missing, and could not be installed")
    return path


@cache
def kafka_classpath() -> str:
    jars = HOME / f"kafka-{KAFKA_VERSION}"
    if not jars.is_dir():
        print(f"Fetching Kafka {KAFKA_VERSION} with Maven", flush=True)
        HOME.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=HOME) as work:
            Path(work, "pom.xml").write_text(_POM)
            subprocess.run(
                [program("mvn"), "-B", "-q", "dependency:copy-dependencies", "-DoutputDirectory=jars"],
                cwd=work,
                check=True,
            )
            Path(work, "jars").rename(jars)
    return f"{jars}/*"


def taky_command() -> list[str]:
    """A TAK server. It has its own environment, since it needs an old setuptools and brings a package called tests."""
    python, done = (HOME / f"taky-{TAKY_VERSION}" / name for name in ("bin/python", "installed"))
    if not done.exists():
        print(f"Installing taky {TAKY_VERSION}", flush=True)
        subprocess.run([sys.executable, "-m", "venv", "--clear", done.parent], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", f"taky=={TAKY_VERSION}", "setuptools<80"], check=True)
        done.touch()
    return [str(python), "-m", "taky.cot"]


def install_all() -> None:
    if missing := [name for name in _PROGRAMS if not _find(name)]:
        _install(missing)
    kafka_classpath()
    taky_command()
