"""The log of who changed access or the model, and who exported data."""
