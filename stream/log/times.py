"""A column of times as text."""

import numpy as np

from wakeline.models.arrays import Table


def iso_times(seconds: Table) -> Table:
    """As `iso_time` writes each. An unknown time comes out as 1970."""
    moments = np.round(np.nan_to_num(seconds) * 1000).astype("datetime64[ms]")
    whole = np.datetime_as_string(moments, "s", "UTC")
    fractional = moments.astype(np.int64) % 1000 != 0
    return np.where(fractional, np.datetime_as_string(moments, "ms", "UTC"), whole) if fractional.any() else whole
