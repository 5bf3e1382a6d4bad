"""One file a format. Each turns a file into a Table."""
