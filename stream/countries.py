"""Flag states: the one that an MMSI's digits stand for, and the ways in which people write them."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.derived import derived_from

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


class _States(NamedTuple):
    digits: Table
    codes: list[str]
    names: list[str]


@derived_from("pyais")
def _pyais_table() -> _States:
    from pyais.constants import COUNTRY_MAPPING  # takes a tenth of a second

    digits = [each for each in COUNTRY_MAPPING if each not in _MENDED]
    return _States(np.array(digits), *([COUNTRY_MAPPING[each][part] for each in digits] for part in (0, 1)))


@cache
def flag_codes() -> dict[int, str]:
    """The two letters (ISO 3166) of the state that each three digits of an MMSI stand for."""
    return dict(zip(_pyais_table().digits.tolist(), _pyais_table().codes, strict=True)) | _MENDED


def digits_of(code: str) -> list[int]:
    return [digits for digits, each in flag_codes().items() if each == code]


def _iso_spellings(code: str) -> list[str]:
    """The usual name comes first."""
    import pycountry

    country = pycountry.countries.get(alpha_2=code)
    spellings = (getattr(country, part, "") for part in ("common_name", "name", "official_name", "alpha_2", "alpha_3"))
    return list(filter(None, spellings))


@cache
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
        *zip(_pyais_table().names, _pyais_table().codes, strict=True),
        *((name, code) for code, names in _EVERYDAY_NAMES.items() for name in names.split(", ")),
        *((name, code) for code in sorted(set(flag_codes().values())) for name in _iso_spellings(code)),
    ]
    return {_key(form): code for name, code in spellings for form in (_ASIDE.sub("", name), name)}


@lru_cache(1 << 10)
def flag_code(text: str) -> str | None:
    """Of a state's name, or its two or three letters. None unless it has MMSIs of its own."""
    return _codes_by_key().get(_key(text)) or _codes_by_key().get(_key(_ASIDE.sub("", text[:200])))
