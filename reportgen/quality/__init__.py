"""How good the measurements are, and whether a difference could be technical."""
