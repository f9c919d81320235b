"""A real worker that is killed at one stage of its work: `dying_worker.py STAGE worker ...`."""

import os
import signal
import sys

from kafka import KafkaProducer

from wakeline.cli.main import main
from wakeline.consumers.cluster.worker import Worker
from wakeline.consumers.store.checkpoint import CheckpointStore

stage = sys.argv.pop(1)
publish, commit = Worker._publish, CheckpointStore.commit
alerted = set()


def die_if(now):
    if now:
        os.kill(os.getpid(), signal.SIGKILL)


def publish_then_die(self, partition, output, unreadable):
    die_if(output.alerts and stage == "computed")
    if output.alerts and stage == "half-published":
        output.alerts[1:] = []
        publish(self, partition, output, unreadable)
        KafkaProducer.flush(self._producer)
        die_if(True)
    if output.alerts:
        alerted.add(partition.partition)
    return publish(self, partition, output, unreadable)


def commit_then_die(self, partition, *arguments):
    die_if(partition in alerted and stage == "published")
    outcome = commit(self, partition, *arguments)
    die_if(partition in alerted and stage == "stored")
    return outcome


Worker._publish, CheckpointStore.commit = publish_then_die, commit_then_die
main()
