"""Every message that a live feed gives is logged or counted, and lost fixes show in the feed's status."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests import traffic
from wakeline.base.toolkit.arrays import joined
from wakeline.producers.feed_status import FeedStatus
from wakeline.producers.messages import Chunk, MessageKind, Tally
from wakeline.producers.sequencing.sequencer import Sequencer
from wakeline.stream.log.records import REPORT, RowKind

FIXES = traffic.together(*(traffic.sail(219000001 + ship, [(30, 10, 90 * ship)], every=10) for ship in range(4)))


def as_heard(messages, size=4):
    """They come a few at a time, at the pace of the ships' true times."""
    sequencer, logs = Sequencer(tally := Tally(), status=(status := FeedStatus())), []
    for at in range(0, len(messages), size):
        arrival = FIXES["time"][at * len(FIXES) // len(messages)]
        logs.append(sequencer.push(Chunk("roof", messages[at : at + size].copy(), live=True, arrival=arrival)))
    return joined([*logs, sequencer.drain()], REPORT), tally, status


@given(st.integers(0, 999), st.sampled_from([0, 0.05, 0.5]), st.integers(8, 300))
def test_the_counts_add_up_whatever_the_times_and_repeats(seed, odd_share, size):
    random = np.random.default_rng(seed)
    messages = FIXES[np.sort(random.integers(len(FIXES), size=300))]
    errors = random.choice([-1e7, -1200, -20, 20, 540, 1e7], len(messages))
    messages["time"] += errors * (random.random(len(messages)) < odd_share)
    messages["receiver"] = random.integers(3, size=len(messages))
    messages["kind"] = random.choice(
        [RowKind.POSITION, MessageKind.BASE_STATION, RowKind.BEACON], len(messages), p=[0.8, 0.15, 0.05]
    )
    messages["mmsi"][messages["kind"] == RowKind.BEACON] = 970000001
    log, tally, _ = as_heard(messages, size)
    assert np.isin(log["kind"], (RowKind.POSITION, RowKind.BEACON)).sum() + tally.dropped.total() == len(messages)


def test_a_feed_that_is_mostly_repeats_from_other_stations_loses_nothing():
    messages = np.repeat(FIXES, 6)
    messages["receiver"] = np.arange(len(messages)) % 6
    messages["time"] += messages["receiver"] * 0.4
    _, tally, status = as_heard(messages, 24)
    assert tally.dropped["duplicate"] == 5 * len(FIXES) and status.lost_shares() == {"roof": 0}


def test_a_feed_whose_times_are_so_wrong_that_few_fixes_are_new_is_losing():
    messages = FIXES.copy()
    messages["time"] -= np.random.default_rng(0).uniform(0, 3000, len(messages))
    (feed,) = as_heard(messages)[2].as_json()
    assert feed["losing"]["reason"] == "late"


def test_a_frozen_clock_is_losing():
    messages = FIXES.copy()
    messages["time"][40:] = messages["time"][40]
    assert as_heard(messages)[2].lost_shares()["roof"] > 0.5
