"""X, Bluesky, Mastodon and Misskey on loopback, with injectable faults."""
