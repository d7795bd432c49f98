"""Making a desk's model better with its verdicts, and telling whether it is."""
