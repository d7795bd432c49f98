"""Text in, judgement out. Nothing in this package imports Django."""
