"""Writing files safely, and knowing them again by their hashes."""
