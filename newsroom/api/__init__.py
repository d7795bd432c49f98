"""The REST API under /api/v1/, and its access tokens."""
