"""The design of a study, the regression on it, and the test of difference, on plain arrays."""
