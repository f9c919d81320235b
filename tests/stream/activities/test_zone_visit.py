import numpy as np
import pytest

from tests.stream.scenes import A, box, cable, rules
from tests.stream.traffic.calls import done, minutes
from tests.traffic import LON, sail, score
from wakeline.consumers.fields import activity_rows


@pytest.mark.parametrize(
    ("knots_unheard", "severity", "excuses"), [(12, "warning", []), (6, "info", ["may-have-gone-round"])]
)
def test_a_line_that_is_crossed_unheard_is_inferred(knots_unheard, severity, excuses):
    ship = sail(A, [(10, 12, 90), (60, knots_unheard, 90), (10, 12, 90)], every=60)
    line = cable(0.15, alert="entry", towards=90, width=50)
    output = score(ship[np.r_[:10, 70:80]], policy=rules(line))
    (visit,) = activity_rows(output.activities)
    assert (visit["inferred"], minutes(visit), visit["lon"]) == (True, [9, 70], pytest.approx(LON + 0.15, abs=0.001))
    alert = output.alerts[0]["data"]
    assert (alert["severity"], alert["inferred"]) == (severity, True)
    assert alert["excused"] == [excuse for kind, excuse in output.excused if kind == "zone"] == excuses
    assert "seems to have passed through Baltic Link while unheard for 61 min" in alert["summary"]
    assert [visit["inferred"] for visit in done(ship, zones=[line])] == [False]
    assert not score(ship[np.r_[:10, 70:80]], policy=rules(cable(0.15, max_speed=5))).alerts


def test_a_zone_visit_needs_no_alert():
    (visit,) = done(sail(A, [(90, 12, 90)]), zones=[box(0.05, 0.4, name="Reef", alert="none")])
    assert (visit["kind"], visit["place"], minutes(visit)) == ("zone-visit", "Reef", pytest.approx([9, 69], abs=1))
