"""Declared rows, for the producers, which import nothing of the models themselves."""

from wakeline.models.record_ops import copy_record, prefetcher
from wakeline.models.records import Record, f4, f8, i4, i8, restored, u1, u4

__all__ = ["Record", "copy_record", "f4", "f8", "i4", "i8", "prefetcher", "restored", "u1", "u4"]
