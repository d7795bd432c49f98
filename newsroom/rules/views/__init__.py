"""The pages on which a team lead edits the rules."""
