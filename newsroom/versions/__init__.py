"""The desk's model versions, and which of them judges posts."""
