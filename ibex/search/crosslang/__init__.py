"""Finding pages in one language with a query in another."""
