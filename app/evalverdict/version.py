"""The release's number, which packaging reads too."""

__version__ = "5.1.0"
