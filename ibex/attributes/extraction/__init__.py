"""From a crawl, and a model or markup, to the table of attributes."""
