"""Moved to cells/."""

from reportgen.cells.words import folded

__all__ = ["folded"]
