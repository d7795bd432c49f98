"""What the pages of several apps share."""
