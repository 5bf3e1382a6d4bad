"""Arrays and numbers in, numbers out."""
