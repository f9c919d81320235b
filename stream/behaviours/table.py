"""The tables of kinds and excuses in docs/alerts.md. `python -m wakeline.stream.behaviours.table` writes them out."""

from wakeline.stream.alerts import kinds
from wakeline.stream.behaviours.registry import BY_CODE, KINDS
from wakeline.stream.excuses.table import EXCUSES, Excuse

_STORIES = {kinds.MOTION: "motion", kinds.IDENTITY: "identity"}


def kinds_table() -> str:
    rows = (
        f"| `{each.name}` | {_STORIES.get(each.kind.story, '')} | {each.raised_when} |" for each in BY_CODE.values()
    )
    return "\n".join(["| Kind | Story | Raised when |", "|---|---|---|", *rows])


def _kinds_of(excuse: Excuse, outcome: str) -> str:
    names = dict.fromkeys(name for ground in excuse.grounds for name in getattr(ground, outcome).split())
    if len(names) >= len(BY_CODE) - 1:
        return "any"
    others = [name for name in KINDS if name not in names]
    listed = ", ".join(f"`{name}`" for name in (others if len(others) < len(names) / 3 else names))
    return f"any but {listed}" if len(others) < len(names) / 3 else listed


def excuses_table() -> str:
    rows = (
        f"| `{each.name}` | {each.phrase[0].upper()}{each.phrase[1:]} | "
        f"{_kinds_of(each, 'notes')} | {_kinds_of(each, 'counts')} |"
        for each in EXCUSES
    )
    return "\n".join(["| Excuse | Holds when | Makes a note of | Leaves only counted |", "|---|---|---|---|", *rows])


if __name__ == "__main__":
    print(kinds_table(), excuses_table(), sep="\n\n")
