import numpy as np
import pytest

from tests.traffic import START, csv_text, sail, together
from wakeline.archive import Archive
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.messages import Chunk, Tally
from wakeline.producers.reading import ReadOptions
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.stream.log.records import REPORT, RowKind

SHIP = sail(219000001, [(40, 12, 90), (40, 12, (90, 200)), (40, 12, 200)], seed=1)


def shifted(messages, seconds):
    messages = messages.copy()
    messages["time"] += seconds
    return messages


def fix_times(logs):
    log = joined(list(logs), REPORT)
    return log["time"][log["kind"] == RowKind.POSITION].tolist()


def with_receiver(messages, name):
    header, *rows = csv_text(messages).splitlines()
    return [f"{header},receiver", *(f"{row},{name}" for row in rows)]


@pytest.mark.parametrize("hours", [1, -5, 5.75, 45 / 3600])
@pytest.mark.parametrize("named", [True, False])
def test_in_files_the_receiver_with_fewer_messages_is_set_right(tmp_path, caplog, hours, named):
    north, south = SHIP[:200], shifted(SHIP[150:], hours * 3600)
    if named:
        (tmp_path / "both.csv").write_text("\n".join(with_receiver(north, "north") + with_receiver(south, "south")[1:]))
    else:
        (tmp_path / "north.csv").write_text(csv_text(north))
        (tmp_path / "south.csv").write_text(csv_text(south))
    assert fix_times(Archive([str(tmp_path)], ReadOptions(), None).log()) == SHIP["time"].tolist()
    assert (f"{abs(hours):g} h" if abs(hours) >= 1 else "45 s") in caplog.text


def test_a_ship_lying_still_or_a_frozen_fix_moves_no_clock(tmp_path):
    still, frozen = sail(219000002, [(120, 0, 0)], every=900), sail(219000003, [(5, 0, 0)], every=1)
    frozen["sog"] = 12
    (tmp_path / "first.csv").write_text(csv_text(together(still, frozen)))
    (tmp_path / "second.csv").write_text(csv_text(together(shifted(still, 7200), shifted(frozen, 300))))
    times = joined(list(Archive([str(tmp_path)], ReadOptions(), None).messages), SHIP.dtype)["time"]
    assert times.sum() == 2 * (still["time"].sum() + frozen["time"].sum()) + 7200 * len(still) + 300 * len(frozen)


@pytest.mark.parametrize("hours", [2, -8])
def test_live_the_receiver_that_disagrees_with_this_machine_is_set_right(hours):
    sequencer, logs = Sequencer(Tally()), []
    for index, fix in enumerate(np.split(SHIP, len(SHIP))):
        wrong, right = shifted(fix, hours * 3600), fix.copy()
        wrong["receiver"], right["receiver"] = 1, 2
        heard = [right, wrong] if index < 100 else [wrong]
        logs += [sequencer.push(Chunk("merged", each, live=True, arrival=fix["time"][0] + 1)) for each in heard]
    times = fix_times([*logs, sequencer.drain()])
    assert [time for time in times if time >= START] == SHIP["time"].tolist()
    assert len(times) <= len(SHIP) + 3, "three shared fixes should be enough"
