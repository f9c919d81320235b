import os
import platform
import re
import tempfile
from importlib import import_module
from pathlib import Path

import click

from benchmarks.bench import Bench

NAMES = (
    "decode",
    "commands",
    "scaling",
    "picture",
    "cluster",
    "live",
    "soak",
    "unseen",
    "papers",
    "tadfm",
    "silences",
    "interference",
    "clocks",
    "console",
    "questions",
    "formats",
    "interfaces",
    "thresholds",
)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option(
    "--data", type=click.Path(exists=True, path_type=Path), default="../shared/data", help="The real AIS samples."
)
@click.option("--work", type=click.Path(path_type=Path), help="Keep the trained model here, to reuse it.")
def main(names: tuple[str, ...], data: Path, work: Path | None) -> None:
    described = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    processor = re.search(r"model name\s*: (.*)", described)
    print(f"{processor[1] if processor else platform.machine()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(data.resolve(), Path(folder), (work or Path(folder)).resolve() / "model")
        for name in names or NAMES:
            print(f"\n{name}", flush=True)
            import_module(f"benchmarks.{name}").measure(bench)


main()
