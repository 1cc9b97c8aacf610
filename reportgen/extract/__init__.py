"""From the spectra of a study to its feature table."""
