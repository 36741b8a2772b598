"""What the user is told about a run: estimate, progress, status and summary."""
