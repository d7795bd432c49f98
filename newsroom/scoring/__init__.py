"""The worker that judges waiting posts."""
