"""Positions and types as people write them."""

import json

import pytest

from wakeline.base.errors import WakelineError
from wakeline.producers.messages import Tally, informative

START = "219000001,2024-03-04T10:00:00"


def position(read, names, cells, **options):
    (found,) = read(f"mmsi,time,{names}\n{START},{cells}\n", **options)[["lat", "lon"]].tolist()
    return found


@pytest.mark.parametrize(
    ("names", "cells", "place"),
    [
        ("lat,N/S,lon,E/W", "12.5,S,40.25,W", (-12.5, -40.25)),
        ("lat,lon,NS,EW", "12.5,40.25,n,w", (12.5, -40.25)),
        ("lat_dir,lat,lon_dir,lon", "South,12.5,East,40.25", (-12.5, 40.25)),
        ("Latitude,Latitude Hemisphere,Longitude,Longitude Hemisphere", "12.5,S,40.25,E", (-12.5, 40.25)),
        ("lat,,lon,", "12.5,S,40.25,W", (-12.5, -40.25)),
        ("lat,Hem,lon,Hem", "12.5,S,40.25,W", (-12.5, -40.25)),
        ("lat,N/S,lon,E/W", "-12.5,S,-40.25,", (-12.5, -40.25)),
        ("Latitude (S),Longitude (°W)", "12.5,40.25", (-12.5, -40.25)),
        ("lat_south,lon_east", "12.5,40.25", (-12.5, 40.25)),
        ("lat,lon,wind", "12.5,40.25,W", (12.5, 40.25)),
        ("size,lat,lon", "S,12.5,40.25", (12.5, 40.25)),
    ],
)
def test_a_hemisphere_apart_from_its_number(read, names, cells, place):
    assert position(read, names, cells) == place


def test_each_row_has_its_own_hemisphere_and_a_contradiction_has_no_position(read):
    rows = ["0.5,N,0.5,E", "0.5,S,0.5,W", "-0.5,N,0.5,E", "0.5,W,0.5,E"]
    found = read("mmsi,time,lat,ns,lon,ew\n" + "".join(f"{START},{row}\n" for row in rows), tally := Tally())
    assert informative(found)[["lat", "lon"]].tolist() == [(0.5, 0.5), (-0.5, -0.5)]
    assert +tally.dropped == {"no position": 2}


def test_a_hemisphere_in_json_or_in_a_column_that_is_given(read):
    record = {"mmsi": 219000001, "time": 1709546400, "lat": 12.5, "latDir": "S", "lon": 40.25, "lonDir": "W"}
    assert read(json.dumps(record))[["lat", "lon"]].tolist() == [(-12.5, -40.25)]
    assert position(read, "lat,lon,Seite", "12.5,40.25,W", columns={"east_west": "Seite"}) == (12.5, -40.25)


@pytest.mark.parametrize(
    ("lat", "lon", "signs"),
    [
        ("012-30-36.0", "040-15-18.0", (1, 1)),
        ("12-30-36S", "40-15-18W", (-1, -1)),
        ("12°30'36''N", "40°15\u203218\u2033W", (1, -1)),
        ('"12° 30\' 36"" S"', "40° 15.3' E", (-1, 1)),
        ("S 12 30.6", "W040 15.300", (-1, -1)),
        ("-12:30:36", "+40:15:18", (-1, 1)),
        ("12d30m36s", "40d15m18sW", (1, -1)),
        ('"12º30,6\'N"', "E40.255", (1, 1)),
        ("S12.51", "40.255 West", (-1, -1)),
    ],
)
def test_degrees_minutes_and_seconds(read, lat, lon, signs):
    assert position(read, "lat,lon", f"{lat},{lon}") == pytest.approx((12.51 * signs[0], 40.255 * signs[1]))


@pytest.mark.parametrize("lat", ["12-60-00", "12-30-60", "12.5 30", "12-30.5-10", "-12 30 N", "12 30 E", "N12 30S"])
def test_an_impossible_angle_is_no_position(read, lat):
    text = f"mmsi,time,lat,lon\n{START},{lat},40\n{START},-0 30,40\n"
    assert informative(read(text))["lat"].tolist() == [-0.5]


def test_positions_that_cannot_be_read_are_refused_with_an_example(read):
    with pytest.raises(WakelineError, match=r"'vierzig'.*degrees"):
        position(read, "lat,lon", "zwölf,vierzig")


TYPES = {
    70: ["BULK_CARRIER", "Container Ship", "General Cargo", "Ro-Ro Cargo", "Vehicles Carrier", "REEFER", "CAR_CARRIER"],
    80: [
        "Crude Oil Tanker",
        "TANKER_PRODUCT",
        "Oil/Chemical Tanker",
        "LNG_CARRIER",
        "Gas carrier",
        "VLCC",
        "\uff2c\uff2e\uff27",
    ],
    60: ["Ro-Ro/Passenger Ship", "VEHICLE_PASSENGER", "Cruise ship", "Car ferry", "Passenger/Cargo"],
    30: ["Trawler", "Fishing Vessel"],
    52: ["Pusher Tug", "Tugboat", "Anchor Handling Tug Supply"],
    37: ["Motor Yacht", "PLEASURE_CRAFT"],
    36: ["Sailing yacht"],
    55: ["Fishery Patrol Vessel"],
    33: ["Hopper Dredger"],
    0: ["Unspecified", "Aircraft carrier"],
}


def test_types_in_the_words_of_the_trade(read):
    wanted = {words: code for code, all_words in TYPES.items() for words in all_words}
    found = read("mmsi,time,lat,lon,ship_type\n" + "".join(f"{START},56,11,{words}\n" for words in wanted))
    assert dict(zip(wanted, found["ship_type"].tolist(), strict=True)) == wanted


@pytest.mark.parametrize(
    ("parent", "child", "code"),
    [
        ({"type": "Tanker"}, {}, 80),
        ({"shipType": 70}, {}, 70),
        ({"vessel_type": 30}, {"type": "position"}, 30),
        ({"type": "Tanker"}, {"type": "position"}, 80),
        ({"type": 52}, {}, 52),
        ({"type": "Tanker"}, {"shipType": "Tug"}, 52),
        ({"type": "track"}, {}, 0),
        ({"type": 5}, {}, 0),
    ],
)
def test_a_vessels_type_beside_its_list_of_positions(read, parent, child, code):
    fixes = [{"time": 1709546400 + second, "lat": 56.1, "lon": 11.25} | child for second in (0, 60)]
    assert read(json.dumps({"mmsi": 219000001, **parent, "track": fixes}))["ship_type"].tolist() == [code, code]
