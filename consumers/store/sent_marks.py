"""How far into the topic of alerts each output has been served. It is kept in Redis, so it outlasts a history."""

import json
from typing import Any, NamedTuple


class Mark(NamedTuple):
    offset: int  # of the first record that is still owed
    stamp: int  # Kafka's time on the one before, since a broker that has lost records gives their offsets to new ones

    def covers(self, offset: int, stamp: int) -> bool:
        return offset < self.offset and stamp <= self.stamp


Marks = dict[int, Mark]  # by partition


class SentMarks:
    def __init__(self, client: Any, prefix: str, topic_id: str) -> None:
        self._redis, self._key = client, f"{prefix}:sent:{topic_id}"

    def read(self, output: str) -> Marks | None:
        stored = self._redis.hget(self._key, output)
        return {int(partition): Mark(*mark) for partition, mark in json.loads(stored).items()} if stored else None

    def write(self, output: str, marks: Marks) -> None:
        self._redis.hset(self._key, output, json.dumps(marks))
