from tests.stream.scenes import A
from tests.traffic import LAT, sail

IMO = 9074729


def ships():
    first = sail(A, [(20, 12, 90)], name="SEA STAR II")
    first["imo"], first["call_sign"], first["destination"], first["draught"] = IMO, "OXAB2", "RIGA", 7.5
    return first, sail(351000001, [(20, 12, 90)], lat=LAT + 1, name="SEA STAR II")
