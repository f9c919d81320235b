"""The `wakeline` command: finds the subcommand, reads the settings file, and turns a failure into one line."""

import atexit
import gc
import logging
import os
import pkgutil
import sqlite3
import sys
import tomllib
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from wakeline.base.errors import WakelineError
from wakeline.cli import commands
from wakeline.models.errors import ModelError
from wakeline.systems import refuse_windows

COMMANDS = sorted(module.name for module in pkgutil.iter_modules(commands.__path__))


def _load(name: str) -> click.Command:
    return getattr(import_module(f"wakeline.cli.commands.{name}"), name)


def _settings_of(command: click.Command) -> dict[str, click.Option]:
    options = (param for param in command.params if isinstance(param, click.Option))
    return {option.opts[0].removeprefix("--"): option for option in options}


def _read_settings(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    """Keys are flags without their dashes. Those in a table named after a command apply to it alone."""
    if path is None:
        return
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise WakelineError(f"{path} is not valid TOML: {error}") from error
    tables = {name: document.pop(name) for name in COMMANDS if isinstance(document.get(name), dict)}
    anywhere = {key for name in COMMANDS for key in _settings_of(_load(name))}
    mine = _settings_of(context.command)
    defaults: dict[str | None, Any] = {}
    for settings, known in ((document, anywhere), (tables.get(str(context.command.name), {}), set(mine))):
        for key, value in settings.items():
            flag = key.lower().replace("_", "-")
            if flag not in known:
                raise WakelineError(f"{path}: there is no setting called {key!r}")
            if flag in mine:
                defaults[mine[flag].name] = [value] if mine[flag].multiple and not isinstance(value, list) else value
    context.default_map = {str(name): value for name, value in defaults.items()}


_CONFIG = click.Option(
    ["--config"],
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    envvar="WAKELINE_CONFIG",
    is_eager=True,
    expose_value=False,
    callback=_read_settings,
    help="A TOML file of settings. Flags and WAKELINE_* variables override it.",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command = _load(cmd_name)
        if _CONFIG not in command.params:
            command.params.append(_CONFIG)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="wakeline")
def wakeline() -> None:
    """Learn normal AIS traffic, and say which ship is behaving strangely, and why."""


class _AboveTheBar(logging.Handler):
    """Keeps log lines from running into a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        with suppress(OSError):
            tqdm.write(self.format(record), sys.stderr)


def _spare_the_last_collection() -> None:
    """Python would look through all objects once more as it exits. Without that, PyTorch complains of leaks."""
    if "torch" not in sys.modules:
        gc.freeze()


def _set_up_process() -> None:
    gc.set_threshold(100_000)  # at the default, collecting takes a third of the time spent importing Numba
    sys.setswitchinterval(0.0005)  # or a thread that is back from compiled code waits 5 ms for its turn
    atexit.register(_spare_the_last_collection)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or its idle threads spin on the other cores
    handler = _AboveTheBar() if os.isatty(2) else logging.StreamHandler()
    logging.basicConfig(format="%(message)s", level=logging.WARNING, handlers=[handler])
    logging.getLogger("wakeline").setLevel(logging.INFO)
    logging.getLogger("kafka").setLevel(logging.CRITICAL)  # it logs every retry; failures are told once, by us


def main() -> None:
    try:
        refuse_windows()
        _set_up_process()
        sys.exit(wakeline(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        print(f"wakeline: {error.format_message()}", file=sys.stderr)
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
    except BrokenPipeError:
        # The reader has gone, as `head` does; without this Python complains again while it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (WakelineError, ModelError, OSError, sqlite3.Error) as error:
        sys.exit(f"wakeline: {error}")
