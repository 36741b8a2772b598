"""What ibex allows itself on other people's servers, unless it is told otherwise."""

HOST_CONNECTIONS = 10  # As many as Common Crawl's own downloader opens.
HOST_PATIENCE_SECONDS = 900
PAGE_DELAY_SECONDS = 1.0
