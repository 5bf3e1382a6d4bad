"""Measures the error rates of the default methods, and writes docs/calibration.md."""
