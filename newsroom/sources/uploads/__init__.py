"""Files that arrive through the browser: kept, previewed, then imported in the background."""
