"""Where nightly metrics changed, and whether they are still worse than they were."""
