"""The names that archives give to columns, ship types, statuses and stations."""

import re
import unicodedata
from collections.abc import Mapping

from wakeline.base.seamanship import NO_STATUS
from wakeline.producers.formats.archives.matching import plain
from wakeline.producers.messages import MessageKind
from wakeline.stream.log.records import RowKind

OTHER_IDS = "vesselid shipid vesselhash mmsihash hashedmmsi anonmmsi anonid objectid trackid trajid trajectoryid"
_HEMISPHERE = "hemisphere hemi hem dir direction ref sign"
# Best first: where a file has both `BaseDateTime` and `date`, the first is the time.
COLUMNS = {
    "mmsi": f"mmsi mmsinumber mmsino mmsinr userid ssvid sourcemmsi shipmmsi vesselmmsi {OTHER_IDS}",
    "time": "toa rxuxtime rxtime basedatetime positiontimestamp timestampexternal timestamp datetimeutc timestamputc "
    "datetime timeutc utctime msgtime positiontime postime dtposutc tsposutc tstamp ts utc unixtime epoch time t "
    "localtime receivedat receivetime timereceived received lastpos date",
    "date": "date dateutc day",
    "lat": "lat latitude latdd y",
    "lon": "lon longitude long lng londd x",
    **{
        field: " ".join([ways, *(name + word for name in names.split() for word in f"{_HEMISPHERE} {ways}".split())])
        for field, names, ways in (
            ("north_south", "lat latitude", "ns northsouth nors nsindicator"),
            ("east_west", "lon long lng longitude", "ew eastwest eorw ewindicator"),
        )
    },
    **{
        f"{axis}_{part}": " ".join(name + word for name in names.split() for word in (part, part[:-1], part[:3]))
        for axis, names in (("lat", "lat latitude"), ("lon", "lon long lng longitude"))
        for part in ("minutes", "seconds")
    },
    "geometry": "geometry geom thegeom wkbgeometry wkt wkb point shape position location coordinates",
    "sog": "sog speedoverground speed speedknots sogknots",
    "cog": "cog courseoverground course",
    "heading": "heading trueheading hdg",
    "status": "navigationalstatus navstatus navigationstatus navstat status navstate navigationstate "
    "statustext statusname navstatuscode",
    "name": "vesselname shipname name",
    "type": "vesseltype shiptype vesseltypecode shiptypecode shipandcargotype typeofshipandcargo type typename "
    "typeofship typeofvessel aistype aistypesummary shiptypename vesseltypename shiptypetext typecode typespecific "
    "vesselclass shipclass vesselcategory shipcategory category",
    "length": "length shiplength vessellength loa lengthoverall",
    "width": "width beam breadth shipwidth vesselwidth",
    "imo": "imo imonumber imono imonr",
    "call_sign": "callsign",
    "draught": "draught draft maximumstaticdraught",
    "destination": "destination dest",
    "eta": "eta",
    **{
        side: f"to{side} dim{side} dimension{side} dimensionto{side} dimto{side} {side * (side != 'port')} "
        f"dist{side} distance{side} distanceto{side} length{side} width{side} {other} "
        f"dim{letter} dimension{letter} size{letter} ref{letter} referencepoint{letter} {letter}"
        for side, letter, other in (
            ("bow", "a", "lfore"),
            ("stern", "b", "laft"),
            ("port", "c", "wleft"),
            ("starboard", "d", "wright stbd tostbd dimstbd diststbd"),
        )
    },
    "station": "typeofmobile mobiletype kind stationtype class",
    "message": "messagenr messagetype msgtype messageid msgid messagenumber msg type "
    "msgnum msgnr msgno messageno messagenum message",
    "second": "utcsecond utcseconds utcsec second timestampsecond timestampseconds",
    "millisecond": "millisecond milliseconds",
    "doubtful": "doubtful",
    "text": "safetytext text",
    "aid_name": "atonname aidname",
    "aid_type": "aidtype atontype typeofaidstonavigation",
    "virtual": "virtualaid virtualaton virtual",
    "off_position": "offposition offpositionindicator",
    "receiver": "receiver receiverid receivername stationid sourcestation",
}
REQUIRED = ("mmsi", "time", "lat", "lon")

_SHIP_TYPES = {
    "wig": 20, "fishing": 30, "towinglong": 32, "towing": 31, "dredg": 33, "diving": 34, "military": 35,
    "sailing": 36, "pleasure": 37, "hsc": 40, "highspeed": 40, "pilot": 50, "sar": 51, "searchandrescue": 51,
    "tug": 52, "porttender": 53, "antipollution": 54, "lawenforcement": 55, "medical": 58, "passenger": 60,
    "cargo": 70, "tanker": 80, "other": 90,
}  # fmt: skip
# The trade's words, anywhere in a cell that begins with none of AIS's own. The first that is found decides.
_TRADE_TYPES = {
    "tug|pusher": 52, "dredg": 33, "patrol|police|coastguard": 55, "pilot": 50, "rescue|lifeboat": 51,
    "navy|naval|warship": 35, "passenger|cruiseship|cruise$|ferry|ropax": 60,
    "tanker|lng|lpg|gas(carrier|$)|crude|chemical|oilproduct|products?carrier|bitumen|asphalt|liquidbulk|wetbulk|"
    "[uv]lcc|suezmax|aframax": 80,
    "cargo|bulk|container|freighter|reefer|roro|rollon|heavyl(ift|oad)|boxship|pctc|capesize|handy(size|max)|"
    "(car|vehicle|truck|ore|cement|chip|timber|livestock)s?carrier": 70,
    "fishing|trawler|seiner|longliner": 30, "sailing|sailboat": 36, "yacht|recreational|pleasure": 37,
    "towing|towboat": 31, "military": 35, "highspeed": 40, "lawenforcement": 55, "research|survey": 1, "icebreaker": 4,
    "buoy(tender|lay)": 5, "cable(lay|ship)": 6, "pipelay": 7, "offshore|supply": 14, "crew(boat|transfer)": 18,
    "tender": 53,
}  # fmt: skip
# NOAA's files before 2018 use the Coast Guard's service codes.
_SERVICE_CODES = {
    1001: 30, 1002: 30, 1003: 70, 1004: 70, 1012: 60, 1013: 60, 1014: 60, 1015: 60, 1016: 70, 1017: 80, 1019: 37,
    1021: 35, 1023: 52, 1024: 80, 1025: 52,
}  # fmt: skip
# Anywhere in a cell, which may begin with the name of an enum. The first that is found decides.
_STATUSES = {
    "notundercommand|^nuc$": 2, "reserved.*hsc": 9, "reserved.*wig": 10, "(?<!un)restricted|^ram$": 3, "constrained": 4,
    "(?<!not)(?<!un)moored|berthed": 5, "(?<!not)(aground|grounded)": 6, "anchor": 1, "fishing": 7, "sail": 8,
    "pushing": 12, "towing": 11, "aissart": 14, "undefined|notdefined": 15, "underway|motoring": 0,
}  # fmt: skip
_NUMBER = re.compile(r"(\d{1,4})([.,]0*)?(\s|$|[-:=(](?!\d))")
_STATIONS = {
    "basestation": MessageKind.BASE_STATION,
    "aton": RowKind.AID,
    "sarairborne": MessageKind.RESCUE_AIRCRAFT,
    "searchandrescuetransponder": RowKind.BEACON,
    "manoverboard": RowKind.BEACON,
    "emergencypirb": RowKind.BEACON,
    "aid": RowKind.AID,
    "aircraft": MessageKind.RESCUE_AIRCRAFT,
    "beacon": RowKind.BEACON,
    "static": MessageKind.STATIC,
    "shipstatic": MessageKind.STATIC,
    "text": RowKind.REMARK,
    "mayday": RowKind.REMARK,
    "cancellation": RowKind.REMARK,
}


def _code(text: str, words: Mapping[str, int]) -> int | None:
    if number := _NUMBER.match(text):
        return int(number[1])
    key = re.sub(r"[^a-z]", "", re.sub(r"^<?[A-Z][a-z]+[A-Z]\w+\.", "", text).lower())  # an enum's class goes
    return next((code for start, code in words.items() if key.startswith(start)), None)


def ship_type_code(text: str) -> int:
    text = unicodedata.normalize("NFKC", text[:200])
    if not (code := _code(text, _SHIP_TYPES)):
        letters = re.sub(r"[^a-z]", "", text.lower())
        return next((code for words, code in _TRADE_TYPES.items() if re.search(words, letters)), 0)
    return code if code < 256 else _SERVICE_CODES.get(code, 90 if 1000 < code < 1026 else 0)


def imo_number(text: str) -> int:
    found = re.fullmatch(r"(?i)(?:IMO)?[ :]*0*(\d)[,.'\s]?(\d{3})[,.'\s]?(\d{3})(?:[.,]0*)?", text)
    return int("".join(found.groups())) if found else 0


def status_code(text: str) -> int:
    if number := _NUMBER.match(text := unicodedata.normalize("NFKC", text[:200])):
        return int(number[1]) if int(number[1]) < 16 else NO_STATUS
    letters = re.sub(r"[^a-z]", "", text.lower())
    return next((code for words, code in _STATUSES.items() if re.search(words, letters)), NO_STATUS)


def station_kind(text: str) -> int:
    return next((kind for start, kind in _STATIONS.items() if plain(text).startswith(start)), RowKind.POSITION)
