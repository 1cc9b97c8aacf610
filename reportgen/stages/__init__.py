"""The stages of `pipeline.py` that draw on several packages."""
