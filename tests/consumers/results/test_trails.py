import tempfile

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wakeline.consumers.results.trails import Trails
from wakeline.stream.output import STEP, Output

VESSELS = st.lists(st.integers(1, 9), max_size=12)


@given(st.lists(st.tuples(VESSELS, st.booleans()), max_size=6), VESSELS)
def test_a_vessels_points_come_back_whole_and_in_order(batches, wanted):
    added = []
    with tempfile.TemporaryFile() as file:
        trails = Trails(file)
        for mmsis, flushed in batches:
            steps = np.zeros(len(mmsis), STEP)
            steps["mmsi"], steps["time"] = mmsis, len(added) + np.arange(len(mmsis))
            added += steps[["mmsi", "time"]].tolist()
            trails.add(Output(steps))
            if flushed:
                trails.flush()
        trails.flush()
        found = trails.of(np.array(wanted, int))[["mmsi", "time"]].tolist()
    assert found == sorted(point for point in added if point[0] in wanted)
