"""The log of who changed access or the model, and who took data away."""
