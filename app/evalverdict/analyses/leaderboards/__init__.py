"""/v1/leaderboards: many systems on the same items."""
