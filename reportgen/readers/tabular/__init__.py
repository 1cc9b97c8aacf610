"""Rows and columns of cells, in text or a workbook: peak tables, and lists under a header."""
