"""What retraining achieves and what it costs. `docs/retraining.md` has the method."""
