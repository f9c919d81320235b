"""A vessel's particulars and identity. What it has sent twice gives way only to what it sends twice."""

from wakeline.base.toolkit.arrays import Table
from wakeline.base.toolkit.compiled import compiled
from wakeline.producers.messages import Message, MessageKind
from wakeline.producers.sequencing.register import Claim, Vessel
from wakeline.stream.log.copying import copy_text
from wakeline.stream.log.records import Particulars

_OTHER_REPORT_S = 10.0  # sooner, it may be the same report through another receiver
_OTHER_ROW_S = 400.0  # an archive's rows repeat the last static report, which is sent every six minutes


@compiled
def _digest(text: Table) -> int:
    digest = 0
    for index in range(len(text)):
        if not text[index]:
            break
        digest = (digest * 257 + text[index]) % 4_294_967_291
    return digest


@compiled
def name_digest(particulars: Particulars) -> int:
    """0 if it has no name."""
    return _digest(particulars.name)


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
        if message.time - claim.rival_since < (_OTHER_REPORT_S if message.kind == MessageKind.STATIC else _OTHER_ROW_S):
            return False
    claim.held, claim.rival = value, 0
    return True


@compiled
def hear_particulars(vessel: Vessel, message: Message) -> None:
    if _accepts(vessel.name_claim, name_digest(message), message):
        copy_text(vessel.name, message.name)
    if _accepts(vessel.type_claim, message.ship_type, message):
        vessel.ship_type = message.ship_type
    if _accepts(vessel.length_claim, message.length, message):
        vessel.length, vessel.bow, vessel.port = message.length, 0, 0
    if message.length == vessel.length and (message.bow or message.port):
        vessel.bow, vessel.port = message.bow, message.port
    if _accepts(vessel.width_claim, message.width, message):
        vessel.width = message.width
    if _accepts(vessel.imo_claim, message.imo, message):
        vessel.imo = message.imo
    if _accepts(vessel.call_sign_claim, _digest(message.call_sign), message):
        copy_text(vessel.call_sign, message.call_sign)
    # These change with every voyage.
    if message.draught:
        vessel.draught = message.draught
    if message.eta:
        vessel.eta = message.eta
    if message.destination[0]:
        copy_text(vessel.destination, message.destination)


@compiled
def forget_particulars(vessel: Vessel) -> None:
    vessel.name[0] = vessel.ship_type = vessel.length = vessel.width = 0
    vessel.imo = vessel.call_sign[0] = vessel.draught = vessel.destination[0] = vessel.eta = vessel.bow = (
        vessel.port
    ) = 0
    for claim in (
        vessel.name_claim,
        vessel.type_claim,
        vessel.length_claim,
        vessel.width_claim,
        vessel.imo_claim,
        vessel.call_sign_claim,
    ):
        claim.held, claim.repeated = 0, False
