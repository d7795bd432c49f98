"""Making, revoking and checking tokens."""
