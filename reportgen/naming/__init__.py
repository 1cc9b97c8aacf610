"""Tentative identities of peaks, from a list of known masses. They change no result."""
