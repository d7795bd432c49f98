"""Where a post says that it happened."""
