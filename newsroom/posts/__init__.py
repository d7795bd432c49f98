"""Posts and the editors' verdicts on them."""
