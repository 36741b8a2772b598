"""The reductions: group by site, by name and by ID, and choose each identifier's name."""
