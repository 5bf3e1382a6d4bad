"""/v1/tests: one named test, without a verdict."""
