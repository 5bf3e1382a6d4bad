"""/v1/comparisons: a change, judged from scores on items."""
