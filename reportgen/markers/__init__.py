"""Which features differ between the groups, and by how much."""
