"""From a Table to systems: its columns, their roles and their numbers."""
