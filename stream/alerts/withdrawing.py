"""Findings that rested on a zone, or on an entry of the watch list, that the user has taken away."""

import numpy as np

from wakeline.base.toolkit.arrays import Table
from wakeline.stream.behaviours import watch_list, zone
from wakeline.stream.policy import Policy
from wakeline.stream.watch_list import is_listed
from wakeline.stream.zones.records import RULE_BITS


def is_groundless(policy: Policy, track: Table, findings: Table) -> Table:
    of_zone, of_list = findings["kind"] == zone.KIND.code, findings["kind"] == watch_list.KIND.code
    if of_zone.any():
        of_zone &= ~np.isin(findings["subject"] >> RULE_BITS, policy.zones.index.zones["id"] >> RULE_BITS)
    return of_zone | (of_list & bool(of_list.any() and not is_listed(policy.watch_list, track)))
