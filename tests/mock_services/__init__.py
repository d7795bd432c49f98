"""X, Bluesky, Mastodon and Misskey on loopback, each with faults to order."""
