"""The manual's links lead somewhere, and an officer is told of every kind of alert."""

import re
from pathlib import Path

from wakeline.stream.behaviours.registry import KINDS

ROOT = Path(__file__).parents[1]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        (page.name, path, anchor)
        for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
        if not (target := page.parent / path if path else page).exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_kind_is_explained_to_an_officer():
    page = (ROOT / "docs/on-watch.md").read_text()
    assert [kind for kind in KINDS if f"`{kind}`" not in page] == []
