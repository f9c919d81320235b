"""What a safety text (message 12 or 14) means. All the talk about a distress has the word MAYDAY in it, too."""

import re
from collections.abc import Iterable

from wakeline.base.seamanship import NO_STATUS
from wakeline.base.toolkit.arrays import Table
from wakeline.stream.log.mmsi import BEACON_ACTIVE, BEACON_TEST, is_aid, is_aircraft, is_beacon
from wakeline.stream.log.records import RowKind
from wakeline.stream.log.texts import packed_text

LONGEST_TEXT = 161  # letters that AIS can send
_LEAST_SHIPS_MMSI = 10_000_000  # a coast station's begins 00

# These read a text that has been reduced to words, with one space before and after each.
_CALL = re.compile(r" MAYDAY |^ (MAY DAY|SOS|S O S) | MAY DAY MAY DAY ")
_SUBJECT = "(MAYDAY|MAY DAY|SOS|DISTRESS)( CALL| ALERT| MESSAGE| MSG)?"
_PRETENCE = "(TEST|TESTING|DRILL|EXERCISE|EXERCICE|PRACTICE)"
_RECEIVED = "(RECEIVED|RECIEVED|RCVD|RECVD|ACK|ACKNOWLEDG\\w*|COPY|COPIED|HEARD|ROGER)"


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile(f" (?:{'|'.join(phrases)})(?= )")


# What one in distress may well say, though it has a word that would otherwise count against the call.
_PLEAS = _any_of(
    f"(NOT|NO|ISNT) (AN? )?({_PRETENCE}|FALSE (ALARM|ALERT))( OR (AN? )?{_PRETENCE})?",
    rf"DURING (AN? )?(\w+ )?{_PRETENCE}|DRILL (SHIP|RIG|FLOOR|VESSEL)",
    r"(NOT|DONT) (CANCEL\w*|DISREGARD|IGNORE)|CANCEL (MY )?PAN ?PAN",
    rf"(PLEASE|PLS|PSE|REQUEST\w*|NO|NOT|NOTHING|YOU|ANYONE|ANYBODY) (RELAY|{_RECEIVED})",
    rf"NO \w+ RECEIVED|RECEIVED (\w+ )?(DAMAGE|INJUR\w+)|{_RECEIVED} (PLEASE|PLS|PSE)(?= $)|RELAY (THIS|MY|OUR)",
)
_OF_ANOTHER = _any_of(
    f"{_SUBJECT} (RELAY\\w*|RELAIS)|RELAY(ING|ED)? (OF )?(A |THE )?{_SUBJECT}|RELAYING|RELAYED|ON BEHALF OF",
    f"(YOUR|YR|UR|HIS|HER|THEIR|RE|REF|REGARDING|SEELONCE|SILENCE|RRR|HEAR|{_RECEIVED}) (A |THE )?{_SUBJECT}",
    f"(RESPONDING|PROCEEDING) TO (A |THE )?{_SUBJECT}|(DID YOU|WHO|WHO IS) (SEND|SENT|CALL)\\w* (A |THE )?{_SUBJECT}",
    f"{_SUBJECT} (IS |WAS )?(?!ACKNOWLEDGE )({_RECEIVED}|IN PROGRESS|TRAFFIC)|(RECEIVED|RCVD|ACKNOWLEDGED)(?= $)",
    "(PROCEEDING|COMING|UNDERWAY|HEADING|WAY|ROUTE) TO (ASSIST|YOU|YOUR|THE SCENE)|ETA (YOUR|YR)|ARE YOU IN DISTRESS",
)
_CANCELS = _any_of(
    f"CANCEL\\w*|DISREGARD|IGNORE|FALSE (ALARM|ALERT|{_SUBJECT})|NO LONGER IN DISTRESS",
    "(SEELONCE|SILENCE) (FEENEE|FINI)",
    f"(SENT|TRANSMITTED|ACTIVATED|{_SUBJECT}) (WAS )?((IN|BY|AN?) (ERROR|MISTAKE)|BY ACCIDENT)",
    f"ACCIDENTAL(LY)? (SENT )?{_SUBJECT}|SENT ACCIDENTALLY|{_SUBJECT} (IS OVER|ENDED|WITHDRAWN|FINI)",
)
_PRETENDS = _any_of(_PRETENCE, "TRAINING ONLY|(NOT|NO) (A )?MAYDAY|(?<=^ )SECURITE|MAY DAY (GREETINGS|HOLIDAY)")
_ACTIVE = re.compile(r"(?<!IN)(?<!DE)(?<!NOT )ACTIVE")


def meaning_of(text: str) -> int:
    """Of a vessel's text: MAYDAY, CANCELLATION or REMARK."""
    words = re.findall(r"[A-Z]+|\d+", text[: 2 * LONGEST_TEXT].upper().replace("'", "").replace("MAYDAY", " MAYDAY "))
    said = _PLEAS.sub("", f" {' '.join(words)} ")
    if _OF_ANOTHER.search(said):
        return RowKind.REMARK
    if _CANCELS.search(said) and re.search(f" {_SUBJECT} | FALSE AL", said):
        return RowKind.CANCELLATION
    return RowKind.MAYDAY if _CALL.search(said) and not _PRETENDS.search(said) else RowKind.REMARK


def _speaks_for_others(mmsi: int) -> bool:
    return mmsi < _LEAST_SHIPS_MMSI or is_aid(mmsi) or is_aircraft(mmsi)


def put_texts(messages: Table, rows: Table, texts: Iterable[str]) -> None:
    """Makes those rows safety texts. A distress beacon's is its name, and says whether it is active."""
    messages["lat"][rows] = messages["lon"][rows] = float("nan")  # a table may have copied them from an earlier report
    for row, text in zip(rows.tolist(), texts, strict=True):
        message, text = messages[row], text.strip()
        mmsi, meaning = int(message["mmsi"]), meaning_of(text)
        if is_beacon(mmsi):
            status = BEACON_ACTIVE if meaning == RowKind.MAYDAY or _ACTIVE.search(text) else BEACON_TEST
            fields = {"kind": RowKind.BEACON, "status": status, "name": text.encode()}
        else:
            fields = {
                "kind": RowKind.REMARK if _speaks_for_others(mmsi) else meaning,
                "status": NO_STATUS,
                **packed_text(text),
            }
        for field, value in fields.items():
            message[field] = value
