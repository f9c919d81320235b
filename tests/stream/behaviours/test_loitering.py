from tests.stream.scenes import A
from tests.stream.traffic.casualties import found
from tests.traffic import LON, normal_traffic, sail


def test_loitering_counts_in_the_lane_but_not_at_the_anchorage(model):
    def waiting(**place):
        return found(sail(A, [(10, 10, 90), (5, (10, 0), 90), (50, 0, 90)], **place), model=model)

    assert waiting(lon=LON + 0.2) == [("loitering", "warning")]
    traffic = normal_traffic(48)
    lat, lon = traffic[(traffic["sog"] == 0) & (traffic["ship_type"] >= 70)][["lat", "lon"]][0].tolist()
    assert waiting(lat=lat, lon=lon - 0.06) == []
