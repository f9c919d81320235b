import pytest

from tests.stream.scenes import rules, summaries
from tests.stream.traffic.identities import IMO, ships
from tests.traffic import raised, score


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("name", "NEW DAWN", "its name from SEA STAR II to NEW DAWN"),
        ("imo", 9176187, f"its IMO number from {IMO} to 9176187"),
        ("ship_type", 30, "its type from cargo ship to fishing vessel"),
        ("ship_type", 71, None),
        ("name", "SEA-STAR II", None),
    ],
)
def test_a_repeated_change_of_identity_is_a_note(field, value, words):
    ship = ships()[0]
    ship[field][20:] = value
    output = score(ship, policy=rules())
    assert ([summary.partition(" has changed ")[2] for summary in summaries(output)], raised(output)) == (
        [f"{words}."] * bool(words),
        [],
    )
    ship[field][21:] = ship[field][0]
    assert score(ship, policy=rules()).alerts == []
