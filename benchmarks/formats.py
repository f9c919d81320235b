"""`wakeline decode` from start to exit on the same reports in each format, a few and many."""

import json
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.bench import Bench, run

_FEW, _MANY, _ROWS_IN_A_SMALL_FILE = 1000, 300_000, 300
Writer = Callable[[pd.DataFrame, Path], object]


def _lines(record: Callable[[Any], object]) -> Writer:
    def write(reports: pd.DataFrame, path: Path) -> None:
        rows: Iterable[Any] = reports.astype(object).where(reports.notna(), None).itertuples()
        path.write_text("".join(json.dumps(record(row)) + "\n" for row in rows))

    return write


def _barentswatch(row: Any) -> dict[str, Any]:
    motion = {"speedOverGround": row.SOG, "courseOverGround": row.COG, "trueHeading": row.Heading}
    return {"mmsi": row.MMSI, "name": row.VesselName, "msgtime": f"{row.BaseDateTime}+00:00", **motion}


def _feature(row: Any) -> dict[str, Any]:
    point = {"type": "Point", "coordinates": [row.LON, row.LAT]}
    return {"type": "Feature", "geometry": point, "properties": _barentswatch(row)}


def _aisstream(row: Any) -> dict[str, Any]:
    body = {"Cog": row.COG, "Latitude": row.LAT, "Longitude": row.LON, "MessageID": 1, "NavigationalStatus": 0}
    body |= {"Sog": row.SOG, "Timestamp": 60, "TrueHeading": row.Heading, "UserID": row.MMSI, "Valid": True}
    facts = {"MMSI": row.MMSI, "ShipName": row.VesselName, "time_utc": f"{row.BaseDateTime} +0000 UTC"}
    return {"Message": {"PositionReport": body}, "MessageType": "PositionReport", "MetaData": facts}


def _gpsd(row: Any) -> dict[str, Any]:
    motion = {"speed": row.SOG, "lon": row.LON, "lat": row.LAT, "course": row.COG, "heading": row.Heading}
    return {"class": "AIS", "type": 1, "mmsi": row.MMSI, "scaled": True, "rxtime": row.BaseDateTime, **motion}


def _collection(reports: pd.DataFrame, path: Path) -> None:
    _lines(_feature)(reports, path)
    path.write_text(f'{{"type": "FeatureCollection", "features": [{",".join(path.read_text().splitlines())}]}}')


def _danish(reports: pd.DataFrame, path: Path) -> None:
    times = pd.to_datetime(reports.BaseDateTime).dt.strftime("%d/%m/%Y %H:%M:%S")
    words = {"Type of mobile": "Class A", "Navigational status": "Under way using engine", "Ship type": "Cargo"}
    names = {"BaseDateTime": "# Timestamp", "LAT": "Latitude", "LON": "Longitude", "VesselName": "Name"}
    reports.assign(BaseDateTime=times, **words).drop(columns="VesselType").rename(columns=names).to_csv(
        path, index=False
    )


def _zipped(reports: pd.DataFrame, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("reports.csv", reports.to_csv(index=False))


def _small_files(write: Writer) -> Writer:
    def write_all(reports: pd.DataFrame, path: Path) -> None:
        path.mkdir()
        for number, part in reports.groupby(np.arange(len(reports)) // _ROWS_IN_A_SMALL_FILE):
            write(part, path / f"{number:05}")

    return write_all


def _csv(**options: Any) -> Writer:
    return lambda reports, path: reports.to_csv(path, index=False, **options)


def _sentences(data: Path, name: str, line: Callable[[bytes], bytes] = bytes) -> Writer:
    """As many lines of a real log as there are reports."""

    def write(reports: pd.DataFrame, path: Path) -> None:
        with pa.input_stream(data / "nmea" / name) as log:
            lines = np.array([line(each) + b"\n" for each in log.read().splitlines()], object)
        path.write_bytes(b"".join(np.resize(lines, len(reports))))

    return write


def _in_json(line: bytes) -> bytes:
    time, sentence = line.decode().split()
    return json.dumps({"class": "AIS", "rxuxtime": float(time), "channel": "A", "nmea": [sentence]}).encode()


def writers(data: Path) -> dict[str, Writer]:
    return {
        "NMEA, untimed": _sentences(data, "world-untimed.nmea.gz"),
        "NMEA, tag blocks": _sentences(data, "norway-tag-blocks.nm4"),
        "NMEA, Gatehouse": _sentences(data, "denmark-gatehouse.txt.gz"),
        "NMEA in JSON": _sentences(data, "california-epoch-prefix.ais", _in_json),
        "JSON, flat lines": _lines(lambda row: _barentswatch(row) | {"latitude": row.LAT, "longitude": row.LON}),
        "JSON, gpsd": _lines(_gpsd),
        "JSON, aisstream.io": _lines(_aisstream),
        "JSON, one array": lambda reports, path: reports.to_json(path, orient="records"),
        "JSON, by columns": lambda reports, path: reports.to_json(path),
        "GeoJSON lines": _lines(_feature),
        "GeoJSON collection": _collection,
        "CSV, NOAA": _csv(),
        "CSV, Danish": _danish,
        "CSV, decimal commas": _csv(sep=";", decimal=","),
        "CSV, gzip": _csv(compression={"method": "gzip", "compresslevel": 1}),
        "CSV, zstd": _csv(compression="zstd"),
        "CSV, zip": _zipped,
        "Parquet": lambda reports, path: reports.to_parquet(path),
        "a folder of small CSV files": _small_files(_csv()),
    }


def measure(bench: Bench) -> None:
    reports = pd.read_csv(bench.data / "traffic" / "houston-2020-01-01.csv.gz", nrows=_MANY)
    for number, (title, write) in enumerate(writers(bench.data).items()):
        few, many = (bench.folder / f"format-{number}-{count}" for count in (_FEW, _MANY))
        write(reports[:_FEW], few)
        write(reports, many)
        (short, _), (long, peak) = run("decode", few), run("decode", many)
        print(f"  {title}: {_FEW:,} in {short:.1f} s; {_MANY:,} in {long:.1f} s and {peak} MB", flush=True)
