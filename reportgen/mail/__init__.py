"""Emailing a report, once to each recipient and never without its bundle."""
