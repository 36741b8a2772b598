"""Title, date, authors and keywords. Each of the first three gathers candidates for a model to rank."""
