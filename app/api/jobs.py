"""Training and scoring on recorded traffic, for the commands and for Python alike."""

import logging
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from wakeline.archive import Archive
from wakeline.base.ahead import made_ahead
from wakeline.base.clients.kafka import Cluster
from wakeline.base.errors import WakelineError
from wakeline.base.toolkit.arrays import Table
from wakeline.consumers.questions.areas import Area
from wakeline.consumers.results.folder import DETECTIONS, FORECASTS, ResultFolder, check_results_folder
from wakeline.consumers.results.trails import TRAIL_S
from wakeline.consumers.store import state_folder
from wakeline.consumers.store.tracks import Tracks
from wakeline.learning.confirmed import confirmed_in
from wakeline.learning.libraries import check_training_libraries
from wakeline.learning.training import learned_or_starter, train_model
from wakeline.models.model import Model, check_destination
from wakeline.models.routes.points import HORIZONS_S
from wakeline.producers.detections import read_detections
from wakeline.producers.messages import Tally
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sources import source_name
from wakeline.recorded import keeping, temporary_records
from wakeline.stream.counts import Counts
from wakeline.stream.engine import ALL_CORES, Engine
from wakeline.stream.output import Output
from wakeline.stream.policy import Policy
from wakeline.stream.zones import Zones

logger = logging.getLogger(__name__)


@dataclass
class Detections:
    """What is to be matched with the traffic, and then the answer."""

    table: Table
    footprint: Area | None
    rows: list[dict[str, Any]] = field(default_factory=list)

    def match(self, tracks: Tracks, policy: Policy) -> Output:
        # SciPy's solvers are slow to import.
        from wakeline.consumers.questions.detection_alerts import detection_alerts
        from wakeline.consumers.questions.detections import match_detections

        found, output = match_detections(tracks, self.table, self.footprint), Output()
        self.rows, output.alerts = found.rows, detection_alerts(found, policy, output.excused)
        output.excused_alone.update(output.excused)
        dark, (first, last) = sum(not row["mmsi"] for row in found.rows), tracks.span()
        logger.info("%s detections, of which %s match no vessel", f"{len(found.rows):,}", f"{dark:,}")
        if outside := np.count_nonzero((self.table["time"] < first - TRAIL_S) | (self.table["time"] > last + TRAIL_S)):
            logger.warning("%s of them lie outside the time of the traffic", f"{outside:,}")
        return output


def detections_of(source: Any, footprint: Any, reading: ReadOptions) -> Detections | None:
    """The footprint is GeoJSON, or its file."""
    if source is None and footprint is not None:
        raise WakelineError("a footprint needs detections")
    area = None if footprint is None else Area.of(footprint.read_bytes() if isinstance(footprint, Path) else footprint)
    return None if source is None else Detections(read_detections(source, reading), area)


def train_on(
    sources: Sequence[Any],
    reading: ReadOptions,
    out: Path | None,
    weather: Path | None,
    seed: int,
    verdicts: Path | None = None,
) -> Model:
    check_training_libraries()
    if out:
        check_destination(out)
    confirmed = confirmed_in(verdicts) if verdicts else []
    archive, only = None, sources[0] if len(sources) == 1 and isinstance(sources[0], str) else None
    if only and (topic := re.fullmatch(r"kafka://([^/]+)/(.+\.reports)", only)):
        from wakeline.producers.kafka.topic_source import read_reports

        model = train_model(
            read_reports(Cluster(topic[1], security=reading.kafka_security), topic[2]), seed, confirmed=confirmed
        )
    elif only and Path(only, state_folder.FILE).is_file():
        with closing(state_folder.StateFolder(Path(only), owner=False)) as folder:
            model = train_model([folder.recording()], seed, confirmed=confirmed + confirmed_in(Path(only)))
    else:
        archive = Archive(sources, reading, weather)
        model = train_model([archive.log()], seed, confirmed=confirmed)
    if out:
        model.save(out)
        logger.info("Model %s is in %s", model.id, out)
    if archive:
        logger.info("%s", archive.tally)
    return model


def _finish(results: ResultFolder, out: Path, sources: Sequence[Any], tally: Tally, note: str, zones: Zones) -> None:
    facts = {"read": tally.read.total(), "counts": tally, "model_note": note}
    tracks = results.finish(zones, facts | {"sources": [Path(name).name or name for name in map(source_name, sources)]})
    if outside := int((tracks["outside_share"] > 0.5).sum()):
        logger.info("%s tracks lie mostly outside the model's area, and were judged by the starter", f"{outside:,}")
    logger.info(
        "%s tracks, %s with alerts: see %s", f"{len(tracks):,}", f"{len(results.raised):,}", out / "report.html"
    )


def score_on(
    sources: Sequence[Any],
    reading: ReadOptions,
    out: Path | None,
    model: Model | Path | None,
    steps: bool,
    policy: Policy,
    weather: Path | None,
    seed: int,
    take: Callable[[Output], None] = lambda _: None,
    steps_format: str = "csv",
    forecasts: bool = False,
    detections: Detections | None = None,
) -> tuple[Model, Tally]:
    """Each piece of output goes to the folder, if there is one, and to `take`."""
    steps_file = f"steps.{steps_format}" if steps else None
    if out:
        check_results_folder(out, (steps_file, FORECASTS if forecasts else None, DETECTIONS if detections else None))
    learned = Model.load(model) if isinstance(model, Path) else model
    archive = Archive(sources, reading, weather)
    if learned:
        note = f"Scored with model {learned.id}."
    else:
        learned, lack = learned_or_starter([archive.log(counted=False)], seed)
        note = f"Scored with the starter model: {lack}." if lack else "Normal was learned from the same traffic."
        logger.info(note)
    with ExitStack() as stack:
        results = (
            stack.enter_context(ResultFolder(out, steps_file, learned.routes if forecasts else None)) if out else None
        )
        interval_s = HORIZONS_S[0] if forecasts else np.inf
        engine = Engine(learned, policy, 0 if steps else TRAIL_S, cores=ALL_CORES, forecast_interval_s=interval_s)
        counts = Counts()  # apart from the tally, which the sequencer's thread adds to
        records, log = stack.enter_context(temporary_records()) if detections else None, archive.log(label="Scoring")

        def deliver(output: Output) -> None:
            counts.add_counts(output)
            take(output)
            if results:
                results.add(output)

        for output in engine.process_all(made_ahead(keeping(log, records) if records else log)):
            deliver(output)
            if records:
                records.tracks.add_rivals(output.rivals)
        if records and detections:
            deliver(detections.match(records.tracks, policy))
            if results:
                results.add_detections(detections.rows)
        archive.tally.add_counts(counts)
        if results and out:
            _finish(results, out, sources, archive.tally, note, policy.zones)
    logger.info("%s", archive.tally)
    return learned, archive.tally
