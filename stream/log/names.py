"""What a vessel's name says of it."""

import numpy as np

from wakeline.base.toolkit.compiled import compiled
from wakeline.stream.log.records import NAME_BYTES, Particulars

_A, _Z = b"AZ"
# Government, military, patrol, rescue, law, hospital, neutral state.
_IS_STATE_TYPE = np.isin(np.arange(256), (3, 35, 39, 51, 55, 58, 59))
_WORDS = "WARSHIP NAVY NAVAL GOV GOVT COASTGUARD GUARD CG CGC USCG USCGC CCGS USS USNS HMS HMCS HMAS HMNZS RFA NOAA"
_STATE_WORDS = np.array([list(word.encode().ljust(12, b"\0")) for word in _WORDS.split()], np.uint8)


@compiled
def name_length(named: Particulars) -> int:
    length = 0
    while length < NAME_BYTES and named.name[length]:
        length += 1
    return length


@compiled
def _is_letter_at(named: Particulars, index: int) -> bool:
    return bool(0 <= index < NAME_BYTES and _A <= named.name[index] <= _Z)


@compiled
def has_word(named: Particulars, length: int, word: np.ndarray) -> bool:
    """The word may be padded with zeros."""
    for start in range(length):
        matched = 0
        while matched < min(len(word), length - start) and named.name[start + matched] == word[matched]:
            matched += 1
        whole = matched == len(word) or not word[matched]
        if whole and not (_is_letter_at(named, start - 1) or _is_letter_at(named, start + matched)):
            return True
    return False


@compiled
def serves_a_state(named: Particulars) -> bool:
    """A warship, or another government ship."""
    found, length = _IS_STATE_TYPE[named.ship_type], name_length(named)
    for word in range(len(_STATE_WORDS)):
        found = found or has_word(named, length, _STATE_WORDS[word])
    return bool(found)
