"""From a caller's lists to aligned systems, their summaries, and the test that suits them."""
