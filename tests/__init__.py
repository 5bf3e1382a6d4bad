"""A regular package, so that it goes before the one named `tests` that ppi-python installs."""
