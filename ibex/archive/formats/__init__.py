"""From stored bytes to pages: compression, WARC and its kin, HTTP responses and saved pages."""
