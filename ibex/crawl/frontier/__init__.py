"""Which URLs belong to the crawl, and in which order they are fetched."""
