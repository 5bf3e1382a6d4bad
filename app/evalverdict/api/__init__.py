"""Routes, problems, limits and metrics: the only code that knows HTTP."""
