"""The best of many systems for a part of their scores: the caller posts what it has, and gets the next jobs."""
