"""/v1/plans: how much data a question needs."""
