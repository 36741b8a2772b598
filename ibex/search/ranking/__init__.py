"""From candidates to their order."""
