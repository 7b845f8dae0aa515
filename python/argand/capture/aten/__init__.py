"""The table from ATen ops to builder calls. Each family's module adds its rows on import."""

from argand.capture.aten import (  # noqa: F401
    arithmetic,
    assertions,
    creation,
    data,
    division,
    indexing,
    joins,
    logic,
    reductions,
    repetition,
    spectral,
    views,
)
from argand.capture.aten.table import TABLE, Op, Row, dtype_name, find_row

__all__ = ["TABLE", "Op", "Row", "dtype_name", "find_row"]
