"""From archives and documents to an index."""
