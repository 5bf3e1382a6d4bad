"""The release's number, which packaging reads too."""

__version__ = "4.1.0"
