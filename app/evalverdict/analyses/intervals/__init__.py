"""/v1/intervals: error bars."""
