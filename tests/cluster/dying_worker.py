"""A real worker that is killed at one stage of its work: `dying_worker.py STAGE worker ...`."""

import os
import signal
import sys

from wakeline.cli.main import main
from wakeline.consumers.sinks.topics import TopicSink
from wakeline.consumers.store.checkpoint import CheckpointStore

stage = sys.argv.pop(1)
write, commit = TopicSink.write, CheckpointStore.commit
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
    die_if(alerted and stage == "published")
    outcome = commit(self, *arguments)
    die_if(alerted and stage == "stored")
    return outcome


TopicSink.write, CheckpointStore.commit = write_then_die, commit_then_die
main()
