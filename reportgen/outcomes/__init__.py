"""The kinds of outcome: groups, a number, ordered stages, and survival."""
