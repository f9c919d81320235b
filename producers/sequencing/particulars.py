"""A vessel's name, type and size. What it has sent twice gives way only to what it sends twice."""

from wakeline.producers.messages import STATIC, Message
from wakeline.producers.sequencing.register import Claim, Vessel
from wakeline.stream.compiled import compiled
from wakeline.stream.log.records import NAME_BYTES, Particulars

_OTHER_REPORT_S = 10.0  # sooner, it may be the same report through another receiver
_OTHER_ROW_S = 400.0  # an archive's rows repeat the last static report, which is sent every six minutes


@compiled
def name_digest(particulars: Particulars) -> int:
    """0 if it has no name."""
    digest = 0
    for index in range(NAME_BYTES):
        if not particulars.name[index]:
            break
        digest = (digest * 257 + particulars.name[index]) % 4_294_967_291
    return digest


@compiled
def _accepts(claim: Claim, value: int, message: Message) -> bool:
    """True if the value is to replace the one that is held. 0 is unknown, and replaces nothing."""
    if not value:
        return False
    if value == claim.held:
        claim.repeated, claim.rival = True, 0
        return False
    if claim.repeated:
        if value != claim.rival:
            claim.rival, claim.rival_since = value, message.time
        if message.time - claim.rival_since < (_OTHER_REPORT_S if message.kind == STATIC else _OTHER_ROW_S):
            return False
    claim.held, claim.rival = value, 0
    return True


@compiled
def hear_particulars(vessel: Vessel, message: Message) -> None:
    if _accepts(vessel.name_claim, name_digest(message), message):
        for index in range(NAME_BYTES):
            vessel.name[index] = message.name[index]
    if _accepts(vessel.type_claim, message.ship_type, message):
        vessel.ship_type = message.ship_type
    if _accepts(vessel.length_claim, message.length, message):
        vessel.length = message.length
    if _accepts(vessel.width_claim, message.width, message):
        vessel.width = message.width


@compiled
def forget_particulars(vessel: Vessel) -> None:
    vessel.name[0] = vessel.ship_type = vessel.length = vessel.width = 0
    for claim in (vessel.name_claim, vessel.type_claim, vessel.length_claim, vessel.width_claim):
        claim.held, claim.repeated = 0, False
