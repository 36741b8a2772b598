"""What to read: from the paths, globs, listings and URLs that a user names to shards."""
