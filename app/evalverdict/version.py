"""The release's number, which packaging reads too."""

__version__ = "2.1.0"
