"""One module for each resource: what it looks like as JSON, and its views."""
