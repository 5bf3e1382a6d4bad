"""What every request and result shares: field types, limits, warnings, and the one way to refuse input."""
