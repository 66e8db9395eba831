"""Under which settings and resource fields each call can happen."""
