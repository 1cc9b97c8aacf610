"""The classifiers alone, on plain arrays."""
