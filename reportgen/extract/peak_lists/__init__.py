"""Features from lists of peaks that the instrument's software picked."""
