"""The credit that a live source's licence asks for wherever its data is shown."""

from urllib.parse import SplitResult

_DIGITRAFFIC = "Source: Fintraffic / digitraffic.fi, license CC 4.0 BY"  # in the words of its terms


def is_digitraffic(url: SplitResult) -> bool:
    return f".{url.hostname}".endswith(".digitraffic.fi")


def credit_for(url: SplitResult) -> str | None:
    return _DIGITRAFFIC if is_digitraffic(url) else None
