"""Reading services as posts appear."""
