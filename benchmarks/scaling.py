"""Ten times the vessels in the same waters, for ten minutes."""

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from benchmarks.bench import Bench, fastest, run
from wakeline.models.model import Model
from wakeline.producers.messages import Chunk, Tally
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.stream.engine import Engine


def measure(bench: Bench) -> None:
    model, file, times = Model.load(bench.model), bench.folder / "fleet.parquet", []
    for vessels in (10_000, 100_000):
        fleet = bench.fleet(vessels, np.arange(30 * vessels) * 20 / vessels, 1.7e9)

        def follow(fleet: np.ndarray = fleet) -> None:
            engine, sequencer = Engine(model), Sequencer(Tally())
            for batch in np.split(fleet, 600):
                engine.process(sequencer.push(Chunk("feed", batch)))

        columns = {name: np.ascontiguousarray(fleet[name]) for name in ("mmsi", "time", "lat", "lon", "sog", "cog")}
        parquet.write_table(pa.table(columns), file)
        whole = min(run("score", file, "--model", bench.model, "--out", bench.folder / "out")[0] for _ in range(2))
        times.append((whole, alone := fastest(follow, 2)))
        print(f"  {vessels:,} vessels: score {whole:.1f} s; the sequencer and the engine on one core {alone:.2f} s")
    print("  ratios: {:.1f} and {:.1f}".format(*np.divide(times[1], times[0])))
