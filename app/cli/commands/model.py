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
    """Describe a model, or the `starter`: its area, period, lanes, anchorages, variables, arcs and clusters."""
    from wakeline.learning.chart_words import chart_description
    from wakeline.models.model import Model

    learned = Model.load(folder)
    manifest = learned.manifest()
    area = "latitude {south} to {north}, longitude {west} to {east}"
    traffic, tadfm = manifest["traffic"], manifest["tadfm"]
    clusters = [
        [number, cluster["name"], cluster["segments"], f"{cluster['knots']:.1f}", f"{cluster['turning']:.1f}"]
        for number, cluster in enumerate(tadfm["clusters"])
    ]
    description = [
        "Model {id}, format {version}\n"
        "  Period   {start} to {end}\n"
        "  Area     {where}\n"
        "  Traffic  {vessels:,} vessels, {vessel_hours:,} vessel-hours, {tracks:,} tracks, "
        "{segments:,} segments".format(
            **manifest, **traffic, where=area.format(**traffic["area"]) if traffic["area"] else "anywhere"
        )
        + ("\n  Of format 1: its step network, TAD-FM and detector are the starter's" * ("migrated_from" in traffic)),
        *chart_description(learned.chart),
        _network("Step network", manifest["step_network"]),
        _network("Summary network", manifest["summary_network"]),
        f"TAD-FM: epsilon {tadfm['epsilon']:.3f}\n"
        + table([["cluster", "manner", "segments", "kn", "°/min"], *clusters]),
    ]
    print(json.dumps(manifest, indent=1) if as_json else "\n\n".join(description))
