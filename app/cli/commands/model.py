import json
from pathlib import Path
from typing import Any

import click

from wakeline.cli.options import option
from wakeline.cli.tables import table


def _network(title: str, network: dict[str, Any]) -> str:
    arcs = [arc.split(" > ") for arc in network["arcs"]]
    rows = [
        [name, len(states), ", ".join(parent for parent, child in arcs if child == name) or None]
        for name, states in network["variables"].items()
        if len(states) > 1
    ]
    unseen = ", ".join(name for name, states in network["variables"].items() if len(states) == 1)
    return f"{title}: {len(arcs)} arcs\n{table([['variable', 'states', 'depends on'], *rows])}" + (
        f"\n  Not learned: {unseen}" if unseen else ""
    )


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), envvar="WAKELINE_MODEL")
@option("--json", "as_json", is_flag=True, help="Print the manifest, which also names every state.")
def model(folder: Path, as_json: bool) -> None:
    """Describe a model: its area, period, variables, arcs and clusters."""
    from wakeline.models.model import Model

    manifest = Model.load(folder).manifest()
    traffic, sizes = manifest["traffic"], manifest["tadfm"]["cluster_sizes"]
    description = [
        "Model {id}, format {version}\n"
        "  Period   {start} to {end}\n"
        "  Area     latitude {area[south]} to {area[north]}, longitude {area[west]} to {area[east]}\n"
        "  Traffic  {vessels:,} vessels, {vessel_hours:,} vessel-hours, {tracks:,} tracks, "
        "{segments:,} segments".format(**manifest, **traffic),
        _network("Step network", manifest["step_network"]),
        _network("Summary network", manifest["summary_network"]),
        f"TAD-FM: epsilon {manifest['tadfm']['epsilon']:.3f}; clusters of {', '.join(map(str, sizes))} segments",
    ]
    print(json.dumps(manifest, indent=1) if as_json else "\n\n".join(description))
