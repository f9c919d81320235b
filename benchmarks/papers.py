"""The Bayesian-network paper's last experiment, on whole drawn tracks; and the papers' models on real events."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from sklearn.metrics import roc_auc_score

import wakeline
from benchmarks.bench import Bench
from wakeline.base.geometry import KNOT, METRES_PER_DEGREE

_DRAWN, _SEEDS, _EVERY_S, _FIRST_MMSI = 107, 5, 10, 299_000_000
_KINDS = ("noisy", "close interactions", "circles", "over land", "too short", "against its type", "unusual stop")
_LAND = (34.25, -118.75), (34.0, -119.75), (33.85, -118.0)  # behind Malibu, on Santa Cruz Island, behind Long Beach
_COLUMNS = ("dbn_bits", "summary_bits", "both", "tadfm_ratio", "dbn_peak_bits", "tadfm_peak", "score")


def _stroke(kind: str, top_kn: float, random: np.random.Generator) -> np.ndarray:
    """Metres east and north at each moment. A hand on a mouse wanders in speed and direction."""
    count = round(60 * (random.uniform(3, 10) if kind == "too short" else random.uniform(30, 180)) / _EVERY_S)

    def wander() -> np.ndarray:
        values = gaussian_filter1d(random.normal(size=count + 400), 40)
        return (values / values.std())[:count]

    knots, course = top_kn * np.clip(0.7 + 0.15 * wander(), 0.1, 1), random.uniform(0, 360) + 20 * wander()
    if kind == "circles":
        course += np.linspace(0, 360 * random.uniform(2, 6), count)
    if kind == "unusual stop":
        knots[count // 3 : 2 * count // 3] = 0
    return np.cumsum(knots * KNOT * _EVERY_S * np.exp(1j * np.radians(90 - course)))


def _drawn(number: int, under_way: pd.DataFrame, vessels: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Its time, duration, noise, particulars and top speed are random, and it starts where real vessels sailed."""
    kind, start, vessel = (
        _KINDS[number % len(_KINDS)],
        *(each.sample(random_state=random).iloc[0] for each in (under_way, vessels)),
    )
    is_slow = vessel["ship_type"] in (30, 31, 36, 52) or vessel["length"] > 100
    top_kn = (
        (random.uniform(30, 45) if is_slow else random.uniform(2, 4))
        if kind == "against its type"
        else random.uniform(8, 25)
    )
    path = _stroke(kind, top_kn, random)
    lat, lon = _LAND[number % len(_LAND)] if kind == "over land" else (start["lat"], start["lon"])
    escorts = random.uniform(80, 300, 5) * np.exp(2j * np.pi * np.arange(5) / 5) if kind == "close interactions" else []
    tracks = []
    for index, beside in enumerate([0, *escorts]):
        points = (
            path + beside + random.normal(0, 100 if kind == "noisy" else random.uniform(0, 2), (len(path), 2)) @ [1, 1j]
        )
        legs = np.gradient(points)
        fields = {
            "mmsi": _FIRST_MMSI + number + 1000 * index,
            "time": start["time"] + pd.to_timedelta(np.arange(len(path)) * _EVERY_S, "s"),
            "lat": lat + points.imag / METRES_PER_DEGREE,
            "lon": lon + points.real / METRES_PER_DEGREE / np.cos(np.radians(lat)),
            "sog": (np.abs(legs) / _EVERY_S / KNOT).round(1),
            "cog": (90 - np.angle(legs, deg=True)) % 360,
        }
        tracks.append(pd.DataFrame(fields | vessel[["ship_type", "length"]].to_dict()))
    return pd.concat(tracks)


def _tracks(source: object, model: object) -> pd.DataFrame:
    """Those with steps, since the paper's tracks are made of them."""
    tracks = wakeline.score(source, model).tracks.dropna(subset="dbn_bits")
    return tracks.assign(both=tracks["dbn_bits"] + tracks["summary_bits"]).fillna(dict.fromkeys(_COLUMNS, 0))


def _areas(odd: pd.DataFrame, normal: pd.DataFrame) -> pd.Series:
    labels = np.repeat([1, 0], [len(odd), len(normal)])
    return pd.Series({name: roc_auc_score(labels, pd.concat([odd[name], normal[name]])) for name in _COLUMNS})


def _drawn_tracks(bench: Bench) -> None:
    model = wakeline.train(bench.data / "traffic" / "socal-2018-06-01_04.csv.gz")
    day = wakeline.decode(bench.data / "traffic" / "socal-2018-06-05.csv.gz")
    normal, vessels = _tracks(day, model), day.dropna(subset=["ship_type", "length"]).drop_duplicates("mmsi")
    areas = []
    for random in map(np.random.default_rng, range(_SEEDS)):
        drawn = pd.concat(_drawn(number, day[day["sog"] > 2], vessels, random) for number in range(_DRAWN))
        tracks = _tracks([day, drawn], model).query(f"{_FIRST_MMSI} <= mmsi < {_FIRST_MMSI + _DRAWN}")
        areas.append(_areas(tracks.sort_values("steps").drop_duplicates("mmsi", keep="last"), normal))
    print(f"  ROC areas of {_DRAWN} drawn tracks beside {len(normal)} real ones, with {_SEEDS} seeds")
    print(pd.DataFrame(areas).agg(["mean", "min", "max"]).round(3).to_string())


def _ocean_days(bench: Bench) -> None:
    """Each day of a voyage is scored as a track of its own, so that none is odd for its length."""
    labels, days = pd.read_csv(bench.data / "ocean" / "labels.csv").query("file == 'anomalous'"), {}
    for name in ("anomalous", "normal"):
        fixes = wakeline.decode(bench.data / "ocean" / f"{name}.parquet")
        day = fixes["time"].map(pd.Timestamp.timestamp) // 86400
        keys = pd.MultiIndex.from_arrays([fixes["mmsi"], day])
        wanted = keys.isin(list(zip(labels["mmsi"], labels["start"] // 86400, strict=True))) | (name == "normal")
        # Normal days on passage are picked, as the labels are all at sea and normal voyages include their ports.
        wanted &= (name == "anomalous") | (fixes.groupby([fixes["mmsi"], day])["sog"].transform("median") > 5)
        fixes["mmsi"] = _FIRST_MMSI + keys.factorize()[0]
        days[name] = _tracks(fixes[wanted], "starter").groupby("mmsi")[list(_COLUMNS)].max()
    print(f"  ROC areas of {len(days['anomalous'])} labelled days at sea beside {len(days['normal'])} normal ones")
    print(_areas(days["anomalous"], days["normal"]).round(3).to_frame().T.to_string(index=False))


def measure(bench: Bench) -> None:
    _drawn_tracks(bench)
    _ocean_days(bench)
