"""Receiving a body, and running its job where it cannot hold up the others."""
