"""What every command shares: error handling and progress."""
