"""/v1/verdicts/suite: a change, judged from runs on several tasks."""
