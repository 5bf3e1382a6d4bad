"""Runs, items, suites and battles, each checked and aligned once into a design that a method can measure."""
