"""Measures the error rates of the default methods, and writes the calibration pages in docs/."""
