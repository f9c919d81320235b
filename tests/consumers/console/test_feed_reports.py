import time

import pytest

from wakeline.consumers.console.feed_reports import FeedReports

LOSING = {"share": 0.9, "reason": "late"}


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: now[0])
    return (now := [1000.0])


def told(feeds, sender, heard, **notes):
    feeds.take({"version": 1, "from": sender, "feeds": [{"name": "roof", "heard": heard, **notes}]})
    (feed,) = feeds.merged()
    return {key: value for key, value in feed.items() if key not in ("name", "told")}


def test_a_feed_is_heard_if_any_ingest_hears_it_and_keeps_the_pictures_faults(clock):
    feeds = FeedReports()
    told(feeds, "first", 999)
    assert told(feeds, "standby", None) == {"heard": 999}
    told(feeds, "picture", None, losing=LOSING)
    assert told(feeds, "first", 1000) == {"heard": 1000, "losing": LOSING}
    assert told(feeds, "picture", None) == {"heard": 1000}


def test_a_dead_process_leaves_when_it_last_heard_but_not_its_faults(clock):
    feeds = FeedReports()
    told(feeds, "killed", 999, losing=LOSING)
    clock[0] += 60
    assert told(feeds, "restarted", None) == {"heard": 999}
    clock[0] += 86400
    assert feeds.merged() == []


def test_files_stay_ended_while_the_picture_still_tells_of_them(clock):
    feeds = FeedReports()
    told(feeds, "ingest", 999, ended=True)
    assert told(feeds, "picture", None) == {"heard": 999, "ended": True}
