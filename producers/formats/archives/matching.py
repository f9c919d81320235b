"""Finds each field among the names of a table's columns, which may have a prefix, a unit or a zone."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple

from wakeline.producers.formats.archives import units

_BRACKETS = re.compile(r"(?<=\S)\s*(\(.*\)|\[.*\])\s*$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# Where words are run together, as in AISSTATUS or SPEEDKMH.
_JOINED_PREFIX = re.compile(r"(^(?:ais|ship|vessel)(?=[a-z]{3})|speed|sog|length|beam|width|draught|draft)")
_MOST_WORDS = 10
_LONGEST_REMEMBERED = 4096  # letters in a header
_ZONE_WORDS = ("utc", "gmt", "local", "lt", "zulu")
_TIME_NOTES = re.compile(r"s|sec|seconds|ms|millis|us|ns|iso|epoch|unix")
_FRACTIONS = ("lat_minutes", "lat_seconds", "lon_minutes", "lon_seconds")
_OF_THE_PLACE = ("lat", "lon", *_FRACTIONS, "north_south", "east_west", "geometry")
_OF_THE_FIX = ("time", "date", *_OF_THE_PLACE, "sog", "cog", "heading", "status", "second", "message")
_FIX_PREFIX = re.compile(r"(ais|last|latest|current|pos|position|update|report|location|geometry|vessel|ship|node)+")
_VESSEL_PREFIX = re.compile(r"(ais|vessel|ship|static|staticdata|metadata|dimensions?|voyage|currentvoyage|node)+")
_SIDES = ("bow", "stern", "port", "starboard")
_Known = tuple[tuple[str, str], ...]  # each field, and its aliases


class Match(NamedTuple):
    place: int
    prefix: str
    rank: int  # of the alias
    unit: str


def plain(name: str) -> str:
    """Letters and digits only, in lower case, without a unit in brackets."""
    return _plain(name[:200])


@lru_cache(1 << 12)
def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", _BRACKETS.sub("", name).lower())


def words_in(name: str) -> list[str]:
    """In lower case, without a zone's offset or a unit in brackets."""
    words = _WORD.findall(units.OFFSET.sub("", _BRACKETS.sub("", name[:200])))
    return [part for word in words for part in _JOINED_PREFIX.sub(r"\1 ", word.lower()).split()]


@lru_cache(1 << 12)
def _readings(name: str) -> list[tuple[str, str, str]]:
    """Every way to cut a name into a prefix, a body and a suffix."""
    words = words_in(name)
    if len(words) > _MOST_WORDS or all(map(str.isdigit, words)):
        return []
    return [
        ("".join(kept[:start]), "".join(kept[start:end]), "".join(kept[end:]))
        for kept in dict.fromkeys((tuple(words), tuple(word for word in words if word not in _ZONE_WORDS)))
        for start, end in combinations(range(len(kept) + 1), 2)
    ]


@cache
def _meanings(known: _Known) -> dict[str, list[tuple[str, int]]]:
    meanings = defaultdict(list)
    for field, aliases in known:
        for rank, alias in enumerate(aliases.split()):
            meanings[alias].append((field, rank))
    return meanings


def _matches(names: Sequence[str], known: _Known) -> dict[str, list[Match]]:
    meanings, found = _meanings(known), defaultdict(list)
    for place, name in enumerate(names):
        for prefix, body, suffix in _readings(name):
            # With a prefix, these mean too many things: `pos_type`, `ais_type`, `offset_x`.
            if prefix and body in ("type", "t", "x", "y") and not prefix.endswith(("geometry", "geom", "point")):
                continue
            for field, rank in meanings.get(body, ()):
                if not suffix or units.factor(field, suffix) or (field == "time" and _TIME_NOTES.fullmatch(suffix)):
                    found[field].append(Match(place, prefix, rank, suffix))
    return found


def _group(matches: list[Match], usual: re.Pattern[str]) -> str:
    """The prefix of the columns that belong with this one. Of `start_lat` and `end_lat`, neither is the position."""
    prefixes = {match.prefix for match in matches}
    likely = {prefix for prefix in prefixes if not prefix or usual.fullmatch(prefix)}
    return min(likely or (prefixes if len(prefixes) == 1 else {""}), key=lambda prefix: (len(prefix), prefix))


def candidates(names: Sequence[str], known: Mapping[str, str]) -> Mapping[str, Sequence[Match]]:
    """The columns that may hold each field, best first."""
    is_modest = sum(map(len, names)) + len(names) <= _LONGEST_REMEMBERED
    return (_candidates if is_modest else _candidates.__wrapped__)(tuple(names), tuple(known.items()))


@lru_cache(1 << 8)  # the files of a folder have the same header
def _candidates(names: tuple[str, ...], known: _Known) -> Mapping[str, Sequence[Match]]:
    found = _matches(names, known)
    of_fix, of_vessel = _group(found["lat"], _FIX_PREFIX), _group(found["mmsi"], _VESSEL_PREFIX)

    def ranked(field: str) -> list[Match]:
        group, usual = (of_fix, _FIX_PREFIX) if field in _OF_THE_FIX else (of_vessel, _VESSEL_PREFIX)

        def merit(match: Match) -> tuple[object, ...]:
            name = names[match.place]
            zone = units.zone_of(name) is not UTC, units.says_local(name)
            return match.prefix != group, bool(match.prefix), *zone, match.rank, bool(match.unit)

        fitting = (match for match in found[field] if match.prefix in ("", group) or usual.fullmatch(match.prefix))
        return sorted(fitting, key=merit)

    return {field: ranked(field) for field, _ in known if found[field]}


def match_columns(names: Sequence[str], known: Mapping[str, str], chosen: Mapping[str, str]) -> dict[str, int]:
    """Each field's place among `names`. `chosen` holds the user's own choices."""
    found = {}
    for field, choice in chosen.items():
        alike = [place for place, name in enumerate(names) if name.strip().lower() == choice.strip().lower()]
        if alike := alike or [place for place, name in enumerate(names) if plain(name) == plain(choice) != ""]:
            found[field] = alike[0]
    for field, matches in candidates(names, known).items():
        if field not in chosen and (free := [match.place for match in matches if match.place not in found.values()]):
            found[field] = free[0]
    if not all(side in found for side in _SIDES):  # a lone `A` or `B` could be anything
        return {field: at for field, at in found.items() if field not in _SIDES or len(plain(names[at])) > 1}
    return found


@lru_cache(1 << 10)
def stated_factor(field: str, name: str) -> float:
    """What turns this column's values into our unit, as far as its name tells."""
    brackets = _BRACKETS.search(name[:200])
    notes = [brackets[1].replace("'", "ft")] if brackets else []
    notes += sorted((suffix for _, _, suffix in _readings(name) if suffix), key=len, reverse=True)
    return next(filter(None, (units.factor(field, note) for note in notes)), 1.0)
