from tests.stream.scenes import A
from tests.stream.traffic.strange_ships import RULES_ONLY
from tests.traffic import circling, raised, score
from wakeline.stream.policy import Policy


def test_a_kind_can_be_muted_and_a_vessel_exempted(model):
    for policy in (
        Policy(muted=RULES_ONLY.muted | {"wrong-way", "turned-about", "left-lane"}),
        Policy(exempt=frozenset({A})),
    ):
        assert raised(score(circling(A), model=model, policy=policy)) == []
