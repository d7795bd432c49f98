"""Background work: the loop, the lease, the heartbeat, and Celery for the models."""
