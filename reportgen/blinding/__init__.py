"""Calling the test samples, and keeping the record of which calls were blind."""
