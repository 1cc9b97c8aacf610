"""Bundles: sealing a run with all that it rests on, checking it, and restoring it."""
