"""Compiles the hot loops ahead of their first use: `python -m wakeline.warm`.

It takes the demo's made-up ships through each command's work, so that no list of kernels has to be kept.
"""

import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pyarrow as pa

from wakeline.api import functions
from wakeline.base.toolkit.arrays import Table, joined
from wakeline.consumers.console import proposals
from wakeline.consumers.console.state import STEP_INTERVAL_S, ConsoleState
from wakeline.consumers.sinks.console import ConsoleSink
from wakeline.consumers.store.history import History, Search
from wakeline.demo import voyages
from wakeline.producers.formats.archives import cells
from wakeline.producers.formats.json_lines import JsonLines
from wakeline.producers.formats.nmea.encode import to_nmea
from wakeline.producers.formats.timetext import DateOrder
from wakeline.producers.messages import MESSAGE, Chunk, Tally
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.producers.sequencing.sorting import in_time_order
from wakeline.stream.engine import Engine, warm_up
from wakeline.stream.routines.reading import Routines

_MIDNIGHT = 1_607_299_200
_FIRST_MMSI, _BEACON = 299_000_001, 970_990_001


def _traffic() -> Table:
    ships, beacon = voyages.ships(_MIDNIGHT), voyages.beacon(_MIDNIGHT + 86_000)
    for mmsi, ship in enumerate(ships, _FIRST_MMSI):
        ship["mmsi"] = mmsi
    beacon["mmsi"] = _BEACON
    return in_time_order(joined([*ships, beacon], MESSAGE))


def _read_and_score(messages: Table, folder: Path) -> None:
    (folder / "day.nmea").write_text("".join(to_nmea(messages)))
    (folder / "zones.json").write_bytes(voyages.ZONES)
    table = functions.decode(folder / "day.nmea")
    functions.score(table, "starter", out=folder / "out", steps=True, forecasts=True, zones=folder / "zones.json")
    cells.times(pa.array(["2024-03-04 10:00"]), DateOrder.DAY_FIRST)
    JsonLines().of(messages)


def _run_engine(messages: Table, folder: Path) -> None:
    sequencer, engine, history = Sequencer(Tally()), Engine(step_interval_s=STEP_INTERVAL_S), History(folder)
    console = ConsoleState(folder, history)
    with ExitStack() as stack:
        for database in console.storage.databases:
            stack.enter_context(closing(database))
        for feed, part in zip(("one", "other") * 2, np.array_split(messages, 4), strict=True):
            log = sequencer.push(Chunk(feed, part, live=True, stopping=True))
            history.add((output := engine.process(log)).alerts)
            ConsoleSink(console).write(log, output)
        console.tracks.store()
        Sequencer(Tally()).restore(sequencer.snapshot())
        for alert in history.search(Search(kind="rendezvous")) + history.search(Search(kind="drift")):
            episode = proposals.with_track(history, history.episode(alert["episode"]) or {})
            proposals.would_excuse(Routines.of([proposals.proposal_for([episode])]), episode)


if __name__ == "__main__":
    warm_up()
    with tempfile.TemporaryDirectory() as name:
        for work in (_read_and_score, _run_engine):
            work(_traffic(), Path(name))
