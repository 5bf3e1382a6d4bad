"""The best of many systems from a part of their scores. Systems and items are numbers, and higher is better."""
