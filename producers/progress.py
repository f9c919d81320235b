"""Progress bars, on a terminal only."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
_QUICK_S = 0.5  # work that takes less shows no bar


def shows_progress() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def _bar(label: str, total: int | None, unit: str) -> tqdm:
    looks = {"unit": f" {unit}", "unit_scale": total is None or total > 1000, "leave": False}
    return tqdm(desc=label, total=total, delay=_QUICK_S, miniters=0, disable=not shows_progress(), **looks)


@contextmanager
def stages(label: str, count: int) -> Iterator[Callable[[], object]]:
    """Gives a function to call as each stage ends. The bar's clock runs meanwhile."""
    done = threading.Event()

    def keep_ticking() -> None:
        while not shown.disable and not done.wait(1):
            shown.update(0)

    with _bar(label, count, "stages") as shown:
        shown.bar_format = "{l_bar}{bar}| {n}/{total} [{elapsed}]"  # they are too unequal for an estimate
        threading.Thread(target=keep_ticking, daemon=True).start()
        try:
            yield shown.update
        finally:
            done.set()


def with_progress(
    items: Iterable[Item], label: str, total: int | None, unit: str, size: Callable[[Item], int] = lambda _: 1
) -> Iterator[Item]:
    with _bar(label, total, unit) as shown:
        for item in items:
            yield item
            shown.update(size(item))
