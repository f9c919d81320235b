"""The table of kinds in docs/alerts.md. `python -m wakeline.stream.behaviours.table` writes it out."""

from wakeline.stream.alerts import kinds
from wakeline.stream.behaviours.registry import BY_CODE

_STORIES = {kinds.MOTION: "motion", kinds.IDENTITY: "identity"}


def kinds_table() -> str:
    rows = (
        f"| `{each.name}` | {'' if each.on_end else _STORIES.get(each.kind.story, '')} | {each.raised_when} |"
        for each in BY_CODE.values()
    )
    return "\n".join(["| Kind | Story | Raised when |", "|---|---|---|", *rows])


if __name__ == "__main__":
    print(kinds_table())
