from tests.traffic import LAT, raised, sail, score
from wakeline.producers.watch_list import read_watch_list
from wakeline.stream.countries import flag_code, flag_codes, state_name
from wakeline.stream.policy import Policy
from wakeline.stream.vessels import flag_of

SPELLINGS = {
    "GB": ["UK", "U.K.", "gbr", "Great Britain"],
    "MH": ["Marshall Islands", "MARSHALL IS", "Marshall Islands (MH)"],
    "KP": ["North Korea", "Korea, North", "Dem. People's Rep. of Korea", "DPRK"],
    "KR": ["South Korea", "Korea, Republic of"],
    "CI": ["Côte d\u2019Ivoire", "Ivory Coast"],
    "KN": ["St. Kitts & Nevis"],
    "FK": ["Falkland Islands"],
    "IS": ["is"],
    None: ["Narnia", "", "Islands", "Jersey"],
}


def test_a_flag_as_people_write_it():
    wanted = {spelling: code for code, spellings in SPELLINGS.items() for spelling in spellings}
    assert {spelling: flag_code(spelling) for spelling in wanted} == wanted
    assert all(flag_code(state_name(code)) == flag_code(code) == code for code in flag_codes().values())
    assert [flag_of(digits * 10**6 + 1) for digits in (740, 232, 608)] == ["FK", "GB", "SH"]


def test_a_watch_list_of_flags_by_name(tmp_path):
    (tmp_path / "list.csv").write_text("flag\nNorth Korea\nMarshall Islands\nUK\n")
    ships = [sail(digits * 10**6 + 1, [(5, 12, 90)], lat=LAT - digits / 1000) for digits in (445, 538, 232, 740, 440)]
    found = raised(score(*ships, policy=Policy(watch_list=read_watch_list(tmp_path / "list.csv"))))
    assert sorted(mmsi // 10**6 for mmsi, kind in found if kind == "watch-list") == [232, 445, 538]
