"""Runs the command as its users do."""

import json
import re
import subprocess
import sys
import time

COMMAND = (sys.executable, "-m", "wakeline")


def wakeline(*arguments, fails=False, **details):
    result = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=600, **details)
    assert bool(result.returncode) == fails and not re.search("Traceback|leaked", result.stderr), result.stderr
    return result


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def until(condition, seconds=90):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return value


class Process(subprocess.Popen):
    def __init__(self, folder, name, arguments, command=COMMAND, **details):
        self._out, self._err = folder / f"{name}.out", folder / f"{name}.err"
        with self._out.open("w") as out, self._err.open("w") as err:
            super().__init__([*command, *map(str, arguments)], stdout=out, stderr=err, cwd=folder, **details)

    @property
    def output(self):
        return self._out.read_text()

    @property
    def log(self):
        return self._err.read_text()

    def says(self, words, times=1):
        until(lambda: self.log.count(words) >= times or self.poll() is not None, 180)
        assert self.log.count(words) >= times, self.log
        return self

    def finish(self):
        assert self.wait(180) == 0, self.log

    def stop(self):
        self.terminate()
        self.finish()
