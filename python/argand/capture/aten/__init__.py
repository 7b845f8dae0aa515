"""The table from ATen ops to builder calls. Each family's module adds its rows on import."""

from argand.capture.aten import arithmetic, assertions, creation, views
from argand.capture.aten.table import TABLE, Op, Row, dtype_name, find_row

__all__ = [
    "TABLE",
    "Op",
    "Row",
    "arithmetic",
    "assertions",
    "creation",
    "dtype_name",
    "find_row",
    "views",
]
