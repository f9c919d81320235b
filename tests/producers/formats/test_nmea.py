import math
from functools import reduce
from operator import xor

import numpy as np
import pyais
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wakeline.base.toolkit.arrays import joined
from wakeline.producers.formats.nmea.decoder import NmeaDecoder
from wakeline.producers.messages import MESSAGE, MessageKind, Tally, informative
from wakeline.stream.log.eta import eta_text
from wakeline.stream.log.records import RowKind

T = 1_709_546_400
ALPHABET = "0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVW`abcdefghijklmnopqrstuvw"


def summed(body, start=""):
    return f"{start}{body}*{reduce(xor, body.encode(), 0):02X}"


def tag(body):
    return f"\\{summed(body)}\\"


def sentences(seq=1, **fields):
    whole = "".join(line.split(",")[5] for line in pyais.encode_dict({"mmsi": 219000001} | fields))
    parts = [whole[at : at + 40] for at in range(0, len(whole), 40)] if len(whole) > 46 else [whole]
    return [
        summed(f"AIVDM,{len(parts)},{n},{seq if parts[1:] else ''},A,{part},0", "!") for n, part in enumerate(parts, 1)
    ]


def position(**fields):
    return sentences(**{"type": 1, "lat": 56.1, "lon": 11.2, "second": 60} | fields)[0]


def static(name, mmsi):
    return sentences(type=19, mmsi=mmsi, shipname=name, lat=56.1, lon=11.2)


def decode(*lines, tally=None):
    decoder = NmeaDecoder("feed", tally or Tally())
    messages = decoder.decode("\n".join(lines).encode("latin-1"))
    decoder.close()
    return messages


@settings(max_examples=400)
@given(
    st.sampled_from([(1, 168), (2, 168), (3, 168), (18, 168), (19, 312), (27, 96), (5, 426), (24, 168)]), st.randoms()
)
def test_any_payload_decodes_as_pyais_has_it(layout, random):
    kind, bits = layout
    number = (
        f"{kind:06b}00{random.randrange(201_000_000, 776_000_000):030b}{random.getrandbits(bits - 38):0{bits - 38}b}"
    )
    number = number[:38] + "0" + number[39:] if kind == 24 else number
    line = summed(f"AIVDM,1,1,,B,{''.join(ALPHABET[int(number[at : at + 6], 2)] for at in range(0, bits, 6))},0", "!")
    theirs, ours = pyais.decode(line).asdict(), decode(line)
    if "lat" in theirs and not (
        abs(theirs["lat"]) <= 90 and abs(theirs["lon"]) <= 180 and (theirs["lat"] or theirs["lon"])
    ):
        assert RowKind.POSITION not in ours["kind"]
        return
    (ours,) = ours
    assert ours["mmsi"] == theirs["mmsi"]
    limits = {"lat": 91, "lon": 181, "speed": 63 if kind == 27 else 102.3, "course": 360, "heading": 360}
    for (name, limit), field in zip(limits.items(), ("lat", "lon", "sog", "cog", "heading"), strict=True):
        assert ours[field] == pytest.approx(
            value if (value := theirs.get(name, limit)) < limit else math.nan, abs=2e-5, nan_ok=True
        )
    if "to_bow" in theirs:
        length, width = theirs["to_bow"] + theirs["to_stern"], theirs["to_port"] + theirs["to_starboard"]
        assert (ours["length"], ours["width"]) == (length * (length <= 500), width * (width <= 125))
        if 0 < length <= 500 and 0 < width <= 125:
            assert (ours["bow"], ours["port"]) == (theirs["to_bow"], theirs["to_port"])
    if kind == 5:
        month, day, hour, minute = (theirs[name] for name in ("month", "day", "hour", "minute"))
        is_given = 1 <= month <= 12 and day > 0 and hour < 24 and minute < 60
        assert eta_text(ours["eta"]) == (f"{month:02}-{day:02}T{hour:02}:{minute:02}Z" if is_given else None)
    for name, field in (("shipname", "name"), ("callsign", "call_sign"), ("destination", "destination")):
        if theirs.get(name) and "@" not in theirs[name]:
            assert theirs[name].startswith(ours[field].decode())
    assert ours["draught"] == pytest.approx(theirs.get("draught", 0))


@pytest.mark.parametrize(("imo", "kept"), [(9074729, 9074729), (9074728, 0), (90747290, 0)])
def test_identity_is_read_and_an_imo_number_is_checked(imo, kept):
    voyage = sentences(type=5, imo=imo, callsign="OXAB2", draught=7.5, destination="DK AAR > NO OSL VIA X")
    found = decode(*voyage, *sentences(type=24, partno=1, callsign="XP12345"))
    assert found[["imo", "call_sign", "draught", "destination"]].tolist() == [
        (kept, b"OXAB2", 7.5, b"DK AAR > NO OSL VIA"),
        (0, b"XP12345", 0, b""),
    ]


@pytest.mark.parametrize(
    ("template", "time"),
    [
        (tag(f"c:{T}") + "{}", T),
        (tag(f"c:{T}.25") + "{}", T + 0.25),
        (tag(f"c:{T}250") + "{}", T + 0.25),
        (tag(f"s:rx,c:{T}250000") + "{}", T + 0.25),
        (tag(f"c:{T}250000000") + "{}", T + 0.25),
        (f"\\c:{T}*00\\{{}}", T),
        (f"\\c:{T}*01\\{{}}", math.nan),
        (tag(f"c:{T + 9}") + tag(f"c:{T}") + "{}", T),
        (tag(f"c:{T}") + "\r\n{}", T),
        (tag(f"g:1-2-77,c:{T}") + summed("ARVSI,rx,,1,2", "$") + "\n" + tag("g:2-2-77") + "{}", T),
        (tag(f"1G2:77,c:{T}") + "\n" + tag("2G2:77") + "{}", T),
        (tag(f"c:{T}") + summed("GPGGA,1", "$") + "\n{}", math.nan),
        (f"{T}.5;{{}}", T + 0.5),
        ("[2024-03-04 10:00:00,500] {}", T + 0.5),
        ("2024/03/04 11:30:00 +0130 {}", T),
        ("20240304100000 {}", T),
        ("20240304T100000Z\t{}", T),
        ("04.03.2024 10:00:00 -71 {}", T),
        ("2024-03-04 10:00:00 CET {}", math.nan),
        ('2024-03-04T10:00:00Z,"{}"', T),
        (f"{{}},s25958,d-091,T00.35,x731245,r003669945,{T}", T),
        (f"{{}},b219000123,219000123,{T}", T),
        ("{} 2024-03-04T10:00:00Z", T),
        (summed("PGHP,1,2024,3,4,10,0,0,250,219,,2190067,1,62", "$") + "\n{}", T + 0.25),
        (f"!AIVDM,1,1,,A,14M9{tag(f'c:{T}')}{{}}", T),
    ],
)
def test_times_as_loggers_write_them(template, time):
    assert decode(template.format(position()))["time"].tolist() == pytest.approx([time], nan_ok=True, rel=0, abs=1e-3)


def test_an_untimed_log_follows_its_base_stations_but_not_a_wrong_one():
    def station(mmsi, year, second):
        return sentences(
            type=4, mmsi=mmsi, year=year, month=3, day=4, hour=10, minute=0, second=second, lat=56, lon=11
        )[0]

    gps = summed("GPZDA,100020.00,04,03,2024,,", "$")
    found = decode(
        position(),
        station(2190001, 2024, 0),
        position(second=4),
        station(2190002, 2004, 5),
        position(),
        gps,
        position(),
    )
    assert found["time"][found["kind"] == RowKind.POSITION].tolist() == pytest.approx(
        [math.nan, T + 4, T, T + 20], nan_ok=True, rel=0
    )


A, B = static("A FIRST LONG NAME", 219000001), static("THE SECOND LONG NAME", 219000002)


@pytest.mark.parametrize(
    ("lines", "names"),
    [
        (
            [tag("s:a") + A[0], tag("s:b") + B[0], tag("s:a") + A[1], tag("s:b") + B[1]],
            [b"A FIRST LONG NAME", b"THE SECOND LONG NAME"],
        ),
        (
            [f"{A[0]},ra,{T}", f"{B[0]},rb,{T}", f"{B[1]},rb,{T}", f"{A[1]},ra,{T}"],
            [b"THE SECOND LONG NAME", b"A FIRST LONG NAME"],
        ),
        ([tag(f"g:1-2-5,s:a,c:{T}") + A[0], A[1]], [b"A FIRST LONG NAME"]),
        ([A[0], position(), summed("GPGGA,1", "$"), A[1]], [b"A FIRST LONG NAME"]),
        ([A[1], A[0]], [b"A FIRST LONG NAME"]),
        ([A[0], B[0], B[1]], [b"THE SECOND LONG NAME"]),
        ([f"{T} {A[0]}", f"{T + 600} {B[1]}"], []),
        ([f"{T} {A[1]}", f"{T + 9} {B[0]}", f"{T + 9} {B[1]}"], [b"THE SECOND LONG NAME"]),
    ],
)
def test_fragments_are_joined_only_with_their_own(lines, names):
    assert [name for name in decode(*lines)["name"].tolist() if name] == names


def test_other_stations_are_told_from_vessels():
    text = sentences(type=14, mmsi=970010001, text="SART ACTIVE") + sentences(type=14, mmsi=970010001, text="SART TEST")
    found = decode(*(position(mmsi=mmsi) for mmsi in (972000001, 111219501, 992191001, 111111111, 982191001)), *text)
    assert found["kind"].tolist() == [
        RowKind.BEACON,
        MessageKind.RESCUE_AIRCRAFT,
        RowKind.AID,
        RowKind.POSITION,
        RowKind.POSITION,
        *[RowKind.BEACON] * 2,
    ]
    assert found["status"][-2:].tolist() == [14, 15]


def test_each_drop_is_counted_by_its_reason():
    tally = Tally()
    bad = [position()[:-1] + "G", "hello", summed("AIVDM,1,1,,A,14M9,0", "!"), A[0], "x" * 5000, position(lat=91)]
    assert len(informative(decode(*bad, position(), tally=tally))) == 1
    reasons = ["bad checksum", "not NMEA", "cut short", "lone fragment", "line too long", "no position"]
    assert (tally.read.total(), +tally.dropped) == (7, dict.fromkeys(reasons, 1))


@settings(max_examples=300)
@given(
    st.lists(
        st.one_of(
            st.binary(max_size=60).map(lambda data: data.decode("latin-1")), st.text("!$\\*,:AIVDM12c0", max_size=40)
        )
    )
)
def test_rubbish_costs_no_good_line(rubbish):
    good = [tag(f"c:{T + n}") + position(mmsi=219000001 + n) for n in range(len(rubbish))]
    found = decode(*(line for pair in zip(rubbish, good, strict=True) for line in pair))
    assert found["mmsi"].tolist() == [219000001 + n for n in range(len(good))]


@given(st.integers(0, 6))
def test_blocks_may_end_at_any_line(cut):
    lines = [summed("PGHP,1,2024,3,4,10,0,0,250,219,,1,1,62", "$"), *A, tag(f"c:{T + 1}"), *B]
    decoder = NmeaDecoder("feed", Tally())
    parts = [decoder.decode("\n".join(part).encode()) for part in (lines[:cut], lines[cut:])]
    assert joined(parts, MESSAGE).tobytes() == decode(*lines).tobytes()
    assert np.array_equal(decode(*lines)["time"], [T + 0.25, T + 1])
