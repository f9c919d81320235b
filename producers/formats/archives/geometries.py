"""Positions from a column of points: WKB, WKT, or pairs of numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wakeline.base.toolkit.arrays import Table
from wakeline.producers.formats.archives import cells


def points(column: pa.Array) -> tuple[Table, Table]:
    """Longitudes and latitudes, NaN for anything but a point."""
    import shapely

    if pa.types.is_nested(column.type):
        pairs = pc.list_slice(column, 0, 2, return_fixed_size_list=True)
        return cells.numbers(pc.list_element(pairs, 0)), cells.numbers(pc.list_element(pairs, 1))
    if cells.is_text(column):
        text = pc.replace_substring_regex(cells.as_text(column), r"^SRID=\d+;", "")
        binary = pc.match_substring_regex(text, "^0[01]").to_numpy(zero_copy_only=False)  # in hexadecimal
        values = text.to_numpy(zero_copy_only=False)
    else:
        values = np.array([each if isinstance(each, bytes) else None for each in column.to_pylist()], object)
        binary = np.ones(len(column), bool)
    shapes = np.empty(len(column), object)
    shapes[binary] = shapely.from_wkb(values[binary], on_invalid="ignore")
    shapes[~binary] = shapely.from_wkt(values[~binary], on_invalid="ignore")
    shapes[shapely.is_empty(shapes)] = None
    return shapely.get_x(shapes), shapely.get_y(shapes)
