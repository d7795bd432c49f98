"""Which model judges posts."""
