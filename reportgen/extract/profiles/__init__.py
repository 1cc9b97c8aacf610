"""Features of profile spectra: range, background, noise, peaks, alignment and areas."""
