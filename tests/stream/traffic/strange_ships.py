from wakeline.stream.policy import Policy

RULES_ONLY = Policy(muted=frozenset({"unusual-motion", "unusual-segment"}))
