"""The user's zones: how they are read, and how a vessel's way is tested against them."""

from wakeline.stream.zones.reading import Zones

__all__ = ["Zones"]
