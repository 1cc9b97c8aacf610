"""Features from a table that has a value for each spectrum and peak."""
