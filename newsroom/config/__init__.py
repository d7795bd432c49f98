"""Settings, URLs, start-up checks and logs."""
