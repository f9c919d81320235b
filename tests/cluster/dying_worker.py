"""A real worker that is killed at one stage of its work: `dying_worker.py STAGE worker ...`."""

import os
import signal
import sys

from wakeline.cli.main import main
from wakeline.consumers.sinks.topics import TopicSink
from wakeline.consumers.store.checkpoint import CheckpointStore
from wakeline.services import picture_stage

stage = sys.argv.pop(1)
write, commit, send = TopicSink.write, CheckpointStore.commit, picture_stage.send_reports
alerted = []


def die_if(now):
    if now:
        os.kill(os.getpid(), signal.SIGKILL)


def write_then_die(self, reports, output):
    die_if(output.alerts and stage == "computed")
    if output.alerts and stage == "half-published":
        output.alerts[1:] = []
        write(self, reports, output)
        self.flush()
        die_if(True)
    alerted.extend(output.alerts)
    write(self, reports, output)


def commit_then_die(self, *arguments):
    if self.prefix.endswith(":picture"):
        return commit(self, *arguments)
    die_if(alerted and stage == "published")
    outcome = commit(self, *arguments)
    die_if(alerted and stage == "stored")
    return outcome


def send_then_die(producer, cluster, partitions):
    """The picture dies once it has written only its first partition, or all of them."""
    partitions = list(map(list, partitions))
    dying = stage.startswith("picture") and any(partitions)
    send(producer, cluster, partitions[:1] if dying and stage == "picture-half-published" else partitions)
    die_if(dying)


picture_stage.send_reports = send_then_die
TopicSink.write, CheckpointStore.commit = write_then_die, commit_then_die
main()
