"""What a response holds for the crawl: links, sitemaps and signs of a trap."""
