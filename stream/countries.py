"""Flag states: the one that an MMSI's digits stand for, and the ways in which people write them."""

import re
import unicodedata
from functools import cache, lru_cache

# What pyais's table lacks or has wrong. It calls the Falklands "UK", and puts Ascension in the Indian Ocean.
_MENDED = {550: "TL", 608: "SH", 638: "SS", 740: "FK"}
_EVERYDAY_NAMES = {
    "GB": "UK, Britain, Great Britain, England",
    "KP": "DPRK",
    "CD": "DRC, Congo Kinshasa",
    "CG": "Congo Brazzaville",
    "FK": "Falklands",
    "HK": "Hong Kong China, Hong Kong SAR, Hong Kong SAR China",
    "MM": "Burma",
    "MO": "Macau",
    "NL": "Holland",
    "TL": "East Timor",
}
_SHORT_FORMS = {"st": "saint", "is": "islands", "island": "islands", "rep": "republic", "dem": "democratic"}
_SMALL_WORDS = {"the", "of", "and"}
_ASIDE = re.compile(r"\(.*\)|\[.*\]")


@cache
def _pyais_table() -> dict[int, tuple[str, str]]:
    from pyais.constants import COUNTRY_MAPPING  # takes a tenth of a second

    return {digits: country for digits, country in COUNTRY_MAPPING.items() if digits not in _MENDED}


@cache
def flag_codes() -> dict[int, str]:
    """The two letters (ISO 3166) of the state that each three digits of an MMSI stand for."""
    return {digits: code for digits, (code, _) in _pyais_table().items()} | _MENDED


def digits_of(code: str) -> list[int]:
    return [digits for digits, each in flag_codes().items() if each == code]


def _iso_spellings(code: str) -> list[str]:
    """The usual name comes first."""
    import pycountry

    country = pycountry.countries.get(alpha_2=code)
    spellings = (getattr(country, part, "") for part in ("common_name", "name", "official_name", "alpha_2", "alpha_3"))
    return list(filter(None, spellings))


def state_name(code: str) -> str:
    return _iso_spellings(code)[0]


def _key(text: str) -> str:
    """Case, accents, stops and the order of the words make no difference."""
    plain = unicodedata.normalize("NFKD", text[:200].casefold()).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z]+", re.sub(r"'|(?<=\b[a-z])\.", "", plain))
    if len(words) == 1:  # IS is Iceland, and AND Andorra
        return str(words[0])
    return " ".join(sorted({_SHORT_FORMS.get(word, word) for word in words} - _SMALL_WORDS))


@cache
def _codes_by_key() -> dict[str, str]:
    spellings = [
        *((name, code) for code, name in _pyais_table().values()),
        *((name, code) for code, names in _EVERYDAY_NAMES.items() for name in names.split(", ")),
        *((name, code) for code in sorted(set(flag_codes().values())) for name in _iso_spellings(code)),
    ]
    return {_key(form): code for name, code in spellings for form in (_ASIDE.sub("", name), name)}


@lru_cache(1 << 10)
def flag_code(text: str) -> str | None:
    """Of a state's name, or its two or three letters. None unless it has MMSIs of its own."""
    return _codes_by_key().get(_key(text)) or _codes_by_key().get(_key(_ASIDE.sub("", text[:200])))
