"""Lists and verdicts as files, which can be imported again."""
