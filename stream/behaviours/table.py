"""The tables of kinds and excuses in docs/alerts.md. `python -m wakeline.stream.behaviours.table` writes them out."""

from wakeline.stream.alerts import kinds
from wakeline.stream.behaviours.registry import BY_CODE
from wakeline.stream.excuses.table import EXCUSES, Excuse

_STORIES = {kinds.MOTION: "motion", kinds.IDENTITY: "identity"}


def kinds_table() -> str:
    rows = (
        f"| `{each.name}` | {_STORIES.get(each.kind.story, '')} | {each.raised_when} |" for each in BY_CODE.values()
    )
    return "\n".join(["| Kind | Story | Raised when |", "|---|---|---|", *rows])


def _kinds_of(excuse: Excuse, outcome: str) -> str:
    names = dict.fromkeys(name for ground in excuse.grounds for name in getattr(ground, outcome).split())
    return "any" if len(names) >= len(BY_CODE) - 1 else ", ".join(f"`{name}`" for name in names)


def excuses_table() -> str:
    rows = (
        f"| `{each.name}` | {each.phrase[0].upper()}{each.phrase[1:]} | "
        f"{_kinds_of(each, 'notes')} | {_kinds_of(each, 'counts')} |"
        for each in EXCUSES
    )
    return "\n".join(["| Excuse | Holds when | Makes a note of | Leaves only counted |", "|---|---|---|---|", *rows])


if __name__ == "__main__":
    print(kinds_table(), excuses_table(), sep="\n\n")
