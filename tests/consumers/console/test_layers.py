import json

import wakeline
from tests.stream.scenes import box, geojson
from wakeline.consumers.console.layers import encode_layers
from wakeline.stream.policy import Policy
from wakeline.stream.zones import Zones

ZONES = geojson(
    {"properties": {"name": "Danes", "everywhere": True, "flags": "DK"}, "geometry": None},
    box(0, 1, name="Reef", ship_types="tanker", min_length=200, hours="night"),
)


def test_the_map_shows_a_zone_s_conditions_and_no_rule_for_everywhere():
    (feature,) = json.loads(encode_layers(None, Policy(zones=Zones.parse(ZONES))))["zones"]["features"]
    assert feature["properties"] == {"name": "Reef", "rules": "alert on entry (tanker; min length 200; hours night)"}


def test_the_report_tells_of_a_rule_for_everywhere(eventful_csv, tmp_path):
    (tmp_path / "zones.json").write_bytes(ZONES)
    wakeline.score(eventful_csv, zones=tmp_path / "zones.json", out=tmp_path / "out")
    assert "comes under the rule Danes" in (tmp_path / "out/report.html").read_text()
