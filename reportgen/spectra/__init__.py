"""The small types of all processing: a spectrum, its features, and what is measured of them."""
