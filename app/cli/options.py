"""Options that several commands share. Each can also come from a `WAKELINE_*` variable or the settings file."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import click

from wakeline.base.errors import WakelineError

Command = Callable[..., Any]
FILE_PATH = click.Path(exists=True, dir_okay=False, path_type=Path)


def option(flag: str, *names: str, **details: Any) -> Callable[[Command], Command]:
    """A click option whose variable is named after the flag alone, so that it serves every command."""
    variable = "WAKELINE_" + flag.split("/")[0].removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, **{"envvar": variable, "show_default": True, **details})


model_option = option(
    "--model", type=click.Path(path_type=Path), help="A model folder made by `wakeline train`, or `starter`."
)
seed_option = option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="The same seed gives the same result."
)
weather_option = option("--weather", type=FILE_PATH, help="A CSV file of hourly weather.")


def _known_kinds(context: click.Context, parameter: click.Parameter, names: tuple[str, ...]) -> tuple[str, ...]:
    from wakeline.stream.behaviours.registry import KINDS  # slow to import, so not for `--help`

    return tuple(click.Choice(KINDS).convert(name, parameter, context) for name in names)


def policy_options(command: Command) -> Command:
    """Give the command a `policy` argument, made from the options that decide what is worth an alert."""

    @option(
        "--budget",
        type=click.FloatRange(0.01, 20),
        default=1.0,
        help="About how many learned warnings to expect in 100 hours under way of normal traffic.",
    )
    @option("--mute", multiple=True, callback=_known_kinds, metavar="KIND", help="Raise no alert of this kind.")
    @option("--exempt", type=int, multiple=True, metavar="MMSI", help="Raise no alert for this vessel.")
    @option("--zones", type=FILE_PATH, help="A GeoJSON file of zones.")
    @option("--watch-list", type=FILE_PATH, help="A CSV file of vessels to look out for.")
    @option("--routines", type=FILE_PATH, help="A GeoJSON file of routines, as the console exports them.")
    @wraps(command)
    def with_policy(
        budget: float,
        mute: tuple[str, ...],
        exempt: tuple[int, ...],
        zones: Path | None,
        watch_list: Path | None,
        routines: Path | None,
        **others: Any,
    ) -> Any:
        from wakeline.api.policy import policy_of

        encoding = click.get_current_context().params.get("encoding")
        return command(policy=policy_of(budget, mute, exempt, encoding, zones, watch_list, routines), **others)

    return with_policy


def source_options(command: Command, required: bool = True) -> Command:
    """Give the command its `sources`, and a `reading` argument that says how they are read."""

    @click.argument("sources", nargs=-1, required=required, metavar="SOURCE...")
    @option("--column", multiple=True, metavar="FIELD=NAME", help="Which column of a table holds a field.")
    @option("--date-order", type=click.Choice(["day-first", "month-first", "year-first"]), help="How to read 04/03/24.")
    @option(
        "--time-zone",
        metavar="ZONE",
        help="Of a table's times that state none, or any in CET or the like: UTC+8, Europe/Oslo.",
    )
    @option("--speed-unit", metavar="UNIT", help="Of a table's speeds: knots, tenths, km/h, m/s or mph.")
    @option("--encoding", metavar="NAME", help="Of text files that are not UTF-8, as in cp1252.")
    @option(
        "--idle-timeout",
        type=click.FloatRange(0.1),
        default=120.0,
        help="Connect again after this many seconds without data.",
    )
    @kafka_security_options
    @wraps(command)
    def with_reading(
        column: tuple[str, ...], date_order: str | None, idle_timeout: float, security: Any, **others: Any
    ) -> Any:
        from wakeline.producers.reading import ReadOptions

        columns = {field.strip().lower(): name for field, _, name in (choice.partition("=") for choice in column)}
        stated = {name: others.pop(name) for name in ("encoding", "speed_unit", "time_zone")}
        try:
            reading = ReadOptions(columns, date_order, idle_timeout, security, **stated)
        except WakelineError as error:
            raise click.UsageError(str(error)) from error
        return command(reading=reading, **others)

    return with_reading


listen_option = option("--listen", metavar="HOST:PORT", help="Where to serve.  [default: a port on 127.0.0.1]")
state_option = option(
    "--state",
    type=click.Path(file_okay=False, path_type=Path),
    default="wakeline-state",
    help="The folder to keep state in.",
)
_FILE = click.Path(exists=True, dir_okay=False)
_CONSOLE_OPTIONS = {  # by their fields in `ConsoleSettings`
    "listen": listen_option,
    "token": option("--token", help="One password for all who have no account. Best given as WAKELINE_TOKEN."),
    "tls_cert": option("--tls-cert", type=_FILE, help="Serve HTTPS, with the certificates in this PEM file."),
    "tls_key": option("--tls-key", type=_FILE, help="Its key, if that is in another file."),
    "trusted_proxy": option(
        "--trusted-proxy", multiple=True, metavar="NETWORK", help="The address of a proxy that may name the user."
    ),
    "user_header": option("--user-header", default="X-Forwarded-User", help="The header in which it does so."),
    "tile_url": option("--tile-url", metavar="URL", help="Map tiles to show, as in https://HOST/{z}/{x}/{y}.png."),
    "history_days": option(
        "--history-days",
        type=click.FloatRange(1),
        help="Delete alerts and activities this long after they ended.  [default: never]",
    ),
    "track_days": option(
        "--track-days", type=click.FloatRange(0), default=14.0, help="Keep every vessel's track for this long."
    ),
}


def console_options(command: Command) -> Command:
    """Give the command a `console` argument: how the console is served, and where its alerts are sent."""
    from wakeline.consumers.sinks.registry import FORWARDERS, setting_name

    forwarder_options = {}
    for kind in FORWARDERS:
        forwarder_options[kind.flag] = option(kind.flag, multiple=True, metavar="URL", help=kind.help)
        forwarder_options |= {flag: option(flag, help=text) for flag, text in kind.options.items()}

    @wraps(command)
    def with_console(**others: Any) -> Any:
        from wakeline.services.console import ConsoleSettings

        forwarders = {name: others.pop(name) for name in map(setting_name, forwarder_options)}
        settings = {name: others.pop(name) for name in _CONSOLE_OPTIONS}
        return command(console=ConsoleSettings(forwarders=forwarders, **settings), **others)

    decorated: Command = with_console
    for add_option in reversed([*_CONSOLE_OPTIONS.values(), *forwarder_options.values()]):
        decorated = add_option(decorated)
    return decorated


def kafka_security_options(command: Command) -> Command:
    """Give the command a `security` argument, for kafka-python."""

    @option("--kafka-tls", is_flag=True, help="Use TLS with Kafka.")
    @option("--kafka-ca", type=_FILE, help="The certificates to trust. Implies --kafka-tls.")
    @option("--kafka-cert", type=_FILE, help="A PEM file with this client's certificate and key. Implies --kafka-tls.")
    @option(
        "--kafka-sasl", type=click.Choice(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], False), help="Log in to Kafka."
    )
    @option("--kafka-user", help="The name for --kafka-sasl.")
    @option("--kafka-password", help="Best given as WAKELINE_KAFKA_PASSWORD.")
    @wraps(command)
    def with_security(**others: Any) -> Any:
        tls, ca, cert, sasl, user, password = (
            others.pop(f"kafka_{name}") for name in ("tls", "ca", "cert", "sasl", "user", "password")
        )
        if any((sasl, user, password)) and not all((sasl, user, password)):
            raise click.UsageError("--kafka-sasl, --kafka-user and --kafka-password go together")
        protocol = ("SASL_" if sasl else "") + ("SSL" if tls or ca or cert else "PLAINTEXT")
        login = {"sasl_mechanism": sasl, "sasl_plain_username": user, "sasl_plain_password": password}
        return command(
            security={"security_protocol": protocol, "ssl_cafile": ca, "ssl_certfile": cert, **login}, **others
        )

    return with_security


kafka_option = option("--kafka", required=True, metavar="HOSTS", help="Kafka's HOST:PORT, or several with commas.")
prefix_option = option("--prefix", default="wakeline", help="Begins the names of topics, groups and keys.")


def redis_options(required: bool = True) -> Callable[[Command], Command]:
    """Give the command `redis`, an address, and `redis_password`."""

    def decorate(command: Command) -> Command:
        @option(
            "--redis",
            required=required,
            metavar="URL",
            help="redis://HOST:PORT, or redis+sentinel://HOST:PORT,HOST:PORT,.../NAME. For TLS, begin with rediss.",
        )
        @option("--redis-password", help="Best given as WAKELINE_REDIS_PASSWORD.")
        @option(
            "--redis-sentinel-password", help="If it is not Redis's. Best given as WAKELINE_REDIS_SENTINEL_PASSWORD."
        )
        @wraps(command)
        def with_address(redis: str | None, redis_sentinel_password: str | None, **others: Any) -> Any:
            from wakeline.base.clients.redis import has_sentinels

            if redis and redis_sentinel_password and has_sentinels(redis):
                redis += ("&" if "?" in redis else "?") + urlencode({"sentinel_password": redis_sentinel_password})
            return command(redis=redis, **others)

        return with_address

    return decorate
