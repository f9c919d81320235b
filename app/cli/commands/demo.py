import logging
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wakeline.cli import options
from wakeline.cli.options import option

if TYPE_CHECKING:
    from wakeline.services.console import ConsoleSettings

logger = logging.getLogger(__name__)

_VIEWING_SPEED = 600.0


@click.command()
@option(
    "--speed",
    type=click.FloatRange(0, min_open=True),
    help="The multiple of real time.  [default: 600 in a terminal, else at once]",
)
@option("--stay/--no-stay", default=None, help="Keep the console open at the end.  [default: in a terminal]")
@options.console_options
def demo(speed: float | None, stay: bool | None, console: "ConsoleSettings") -> None:
    """Learn six real days in New York Harbor, then watch the seventh with a few incidents added."""
    from wakeline.archive import file_log
    from wakeline.demo.traffic import demo_traffic, is_added
    from wakeline.demo.voyages import ZONES
    from wakeline.learning.training import learned_or_starter
    from wakeline.producers.formats.nmea.encode import to_nmea
    from wakeline.producers.sequencing.sorting import SortedMessages
    from wakeline.services.embedded import RunSettings, run_embedded
    from wakeline.services.lifetime import stop_on_signal
    from wakeline.stream.policy import Policy
    from wakeline.stream.zones import Zones

    def print_alerts(alerts: list[dict[str, Any]]) -> None:
        for alert in alerts:
            data = alert["data"]
            if not alert["type"].endswith("cleared") and data["severity"] != "info":
                origin = "added" if is_added(data["mmsi"]) else "real"
                line = f"{alert['time']}  {origin:5}  {data['severity']:8}  {data['kind']:17}  {data['summary']}"
                print(line, flush=True)

    logger.info("Learning from New York Harbor, 1 to 6 December 2020. The first run also compiles, for a minute.")
    earlier, day = demo_traffic()
    in_terminal = sys.stdout.isatty()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model, lack = learned_or_starter([file_log(SortedMessages([earlier]))])
        model.save(folder / "model")
        if lack:
            logger.info("The starter model is used instead: %s", lack)
        (folder / "day.nmea").write_text("".join(to_nmea(day)))
        logger.info(
            "Replaying 7 December as NMEA. The cable, the beacon and the ships named ADDED are made up. "
            "The rest is real, but a name that begins with DEMO stands in for one that the data lacks."
        )
        settings = RunSettings(
            [str(folder / "day.nmea")],
            folder / "state",
            policy=Policy(zones=Zones.parse(ZONES)),
            console=console,
            model=folder / "model",
            speed=speed or (_VIEWING_SPEED if in_terminal else None),
            stay=in_terminal if stay is None else stay,
            record_mb=0,
            print_alerts=print_alerts,
        )
        run_embedded(settings, stop_on_signal())
