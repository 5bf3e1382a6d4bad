"""/v1/verdicts: a change, judged from runs."""
