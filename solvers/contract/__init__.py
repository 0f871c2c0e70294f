"""What stands between a backend and its callers: the clock, the judging and the registry."""
