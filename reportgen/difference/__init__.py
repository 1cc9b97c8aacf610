"""Do the groups differ? Makes the comparison fair, and then tests it."""
