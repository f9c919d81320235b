"""Ten times the vessels, and ten times the training rows."""

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from benchmarks.bench import Bench, fastest, run
from wakeline.models.model import Model
from wakeline.producers.messages import Chunk, Tally
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.stream.engine import Engine


def measure(bench: Bench) -> None:
    model, times = Model.load(bench.model), []
    for vessels in (10_000, 100_000):
        batches = np.split(bench.fleet(vessels, np.arange(30 * vessels) * 20 / vessels, 1.7e9), 600)

        def score(batches: list = batches) -> None:
            engine, sequencer = Engine(model), Sequencer(Tally())
            for batch in batches:
                engine.process(sequencer.push(Chunk("feed", batch)))

        times.append(fastest(score, 2))
        print(f"  ten minutes of {vessels:,} vessels, a second at a time: {times[-1]:.1f} s")
    for share in (10, 1):
        rows = bench.messages[bench.messages["mmsi"] // 10 % share == 0]
        columns = {
            name: np.ascontiguousarray(rows[name])
            for name in ("mmsi", "time", "lat", "lon", "sog", "cog", "heading", "ship_type")
        }
        parquet.write_table(pa.table(columns), bench.folder / "rows.parquet")
        seconds, peak = run("train", bench.folder / "rows.parquet", "--out", bench.folder / "scaled")
        times.append(seconds)
        print(f"  training on {len(rows):,} rows: {seconds:.0f} s, {peak} MB")
    print(f"  ratios: {times[1] / times[0]:.1f} for vessels, {times[3] / times[2]:.1f} for training")
