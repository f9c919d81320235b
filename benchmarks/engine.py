"""`wakeline score` from start to exit, on one core."""

from benchmarks.bench import Bench, run


def measure(bench: Bench) -> None:
    houston = bench.data / "traffic" / "houston-2020-01-01.csv.gz"
    run("train", houston, "--out", bench.folder / "houston")
    print(f"  pyais decodes {bench.pyais_rate:,.0f} reports a second")
    for file, model, count in (
        (bench.traffic, bench.model, len(bench.messages)),
        (houston, bench.folder / "houston", 429_224),
    ):
        seconds, peak = min(
            run("score", file, "--model", model, "--out", bench.folder / "out", one_core=True) for _ in range(3)
        )
        print(
            f"  {file.name}: {seconds:.1f} s, {peak} MB, "
            f"{count / seconds:,.0f} a second, {count / seconds / bench.pyais_rate:.2f} times pyais"
        )
    print(f"  --help: {min(run('--help')[0] for _ in range(3)):.2f} s")
