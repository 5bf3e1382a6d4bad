"""Trying a design in a world whose truth is known, with the same methods that judge real data."""
