"""Tables with one battle a row."""
