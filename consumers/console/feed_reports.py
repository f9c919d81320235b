"""One account of each feed, from those of every ingest that hears it and of the worker that holds the picture."""

import time
from typing import Any

Feed = dict[str, Any]

_FRESH_S = 15.0  # a process that runs tells of its feeds every few seconds
_FORGET_S = 86400.0


class FeedReports:
    def __init__(self) -> None:
        self._accounts: dict[str, dict[str | None, Feed]] = {}  # by the feed's name, and then by who told it

    def take(self, record: dict[str, Any]) -> None:
        for feed in record["feeds"]:
            self._accounts.setdefault(feed["name"], {})[record.get("from")] = feed | {"told": time.time()}

    def merged(self) -> list[Feed]:
        """A feed is heard if any ingest hears it, and has each fault that a running process still tells of."""
        feeds, now = [], time.time()
        for name, accounts in list(self._accounts.items()):
            last = max(accounts.values(), key=lambda account: (account["heard"] or 0, account["told"]))
            fresh = {sender: account for sender, account in accounts.items() if now - account["told"] < _FRESH_S}
            if not fresh and now - last["told"] >= _FORGET_S:
                del self._accounts[name]
                continue
            self._accounts[name] = {sender: each for sender, each in accounts.items() if each is last} | fresh
            faults = {key: note for account in fresh.values() for key, note in account.items() if key != "ended"}
            feeds.append(faults | {key: last[key] for key in ("name", "heard", "told", "ended") if key in last})
        return feeds
