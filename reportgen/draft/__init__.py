"""Preparing a study: its sheet (`init`), its test set (`split`) and its plates (`plan`)."""
