"""What a crawl writes: its state, archives and tables."""
