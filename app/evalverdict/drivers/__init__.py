"""Loops that pay for the runs or scores that an analysis asks for, and keep a log to resume from."""
