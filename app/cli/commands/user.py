import logging
import sys
from pathlib import Path
from typing import Any

import click

from wakeline.base.errors import WakelineError
from wakeline.cli import options
from wakeline.cli.tables import table

logger = logging.getLogger(__name__)


def _password() -> str:
    if sys.stdin.isatty():
        return click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    return sys.stdin.readline().rstrip("\r\n")


def _act(accounts: Any, action: str, name: str, role: str | None, no_password: bool) -> None:
    if action == "add":
        accounts.put_user(name, role, None if no_password else _password())
    elif action == "token":
        print(accounts.put_token(name, role))
    elif action == "remove" and not accounts.remove(name):
        raise WakelineError(f"there is no account called {name!r}")
    if action == "list":
        print(table([("Name", "Role", "Kind", "Changed"), *(list(each.values()) for each in accounts.listed())]))
    elif account := accounts.named(name):
        logger.info("The %s %s has the role %s", account["kind"], account["name"], account["role"])
    elif not accounts.are_in_use:
        logger.info("That was the last account, so the console no longer asks for one")


@click.command()
@click.argument("action", type=click.Choice(["add", "token", "list", "remove"], False))
@click.argument("name", default="")
@click.option(
    "--role", type=click.Choice(["viewer", "officer", "admin"], False), help="[default: as it was, or viewer]"
)
@click.option("--no-password", is_flag=True, help="Ask for none: to change a role, or for one whom a proxy names.")
@options.state_option
@options.redis_options(required=False)
@options.prefix_option
def user(
    action: str,
    name: str,
    role: str | None,
    no_password: bool,
    state: Path,
    redis: str | None,
    redis_password: str | None,
    prefix: str,
) -> None:
    """Add, list and remove the console's accounts, and make tokens for programs.

    `add` reads the password from the terminal or standard input, and `token` prints the token. Either also changes an
    account that exists. Give the --state of a run, or the --redis of a cluster. It takes effect at once.
    """
    from redis import RedisError

    from wakeline.consumers.store.accounts import Accounts
    from wakeline.services.servers import checkpoint_store

    if bool(name) == (action == "list"):
        raise click.UsageError("list takes no name" if name else f"{action} needs a name")
    if not redis and (state / f"console-{prefix}").is_dir():
        state /= f"console-{prefix}"
    try:
        shared = checkpoint_store(redis, redis_password, prefix).shelf if redis else None
        _act(Accounts(None if redis else state, shared), action, name, role, no_password)
    except RedisError as error:
        raise WakelineError(f"cannot use Redis: {error}") from error
