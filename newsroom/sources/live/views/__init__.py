"""Adding, testing, pausing and watching live sources."""
