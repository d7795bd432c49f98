"""Charts, widgets, error pages and other page code that several apps share."""
