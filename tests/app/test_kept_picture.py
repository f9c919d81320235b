from contextlib import closing

import numpy as np
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.producers.sequencing.test_clock_steps import collision, stepped
from wakeline.base.toolkit.arrays import joined
from wakeline.consumers.store.state_folder import StateFolder
from wakeline.monitoring.metrics import Metrics
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.messages import Chunk, Tally
from wakeline.services.kept_picture import KeptPicture
from wakeline.services.retraining import Retrainer
from wakeline.stream.log.records import REPORT, RowKind

MESSAGES, ARRIVALS = stepped(collision(), -1200)
CHUNKS = [Chunk("roof", MESSAGES[at : at + 2], live=True, arrival=ARRIVALS[at]) for at in range(0, len(MESSAGES), 2)]


def play(path, chunks, stored_at=None, committed_at=None):
    """One life of a run. Gives the rows that its tracks were stored with."""
    with closing(StateFolder(path)) as folder, closing(KeptPicture(path, folder, Tally(), FeedStatus(), None)) as kept:
        logs, committed = list(kept.recover()), []
        for place, chunk in enumerate([None, *chunks]):
            logs += [kept.push(chunk)] if chunk else []
            if place in (0, stored_at, committed_at):
                folder.commit({})
                committed = list(logs)
            if place in (0, stored_at):
                kept.store()
    return joined(committed, REPORT)


@settings(max_examples=8, phases=[Phase.generate])
@given(st.lists(st.integers(0, len(CHUNKS)), min_size=3, max_size=3).map(sorted))
def test_a_kill_anywhere_loses_and_repeats_no_row(tmp_path_factory, places):
    (stored_at, committed_at, killed_at), path = places, tmp_path_factory.mktemp("killed")
    logs = [play(path, CHUNKS[:killed_at], stored_at, committed_at), play(path, CHUNKS[killed_at:]), play(path, [])]
    whole = play(tmp_path_factory.mktemp("whole"), CHUNKS, committed_at=len(CHUNKS))
    assert np.count_nonzero(whole["kind"] == RowKind.POSITION) == len(MESSAGES) - 2
    assert joined(logs, REPORT).tobytes() == whole.tobytes()


def test_a_damaged_picture_or_a_journal_that_cannot_be_made_stops_nothing(tmp_path, caplog):
    with closing(StateFolder(tmp_path)) as folder:
        folder.save_register({"picture": np.arange(99, dtype=np.uint8), "version": np.array(3), "journal": np.array(0)})
    (tmp_path / "journal").touch()
    assert RowKind.POSITION in play(tmp_path, CHUNKS[:9], committed_at=9)["kind"] and "is damaged" in caplog.text


def test_a_training_that_cannot_start_is_tried_again_later(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    retrainer = Retrainer(tmp_path, 0, {"heard_h": 5.0}, Metrics("run"))
    retrainer.train_if_due(True, False, lambda: None)
    assert "Cannot start learning" in caplog.text and not retrainer.busy and retrainer.notes["due_h"] == 6
