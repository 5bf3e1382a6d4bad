"""From tables with one night or commit a row to series in the order of time."""
