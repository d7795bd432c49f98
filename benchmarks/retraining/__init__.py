"""What retraining achieves and what it costs. `docs/accuracy.md` has the results."""
