"""Where a page holds identifiers. Only the stretches of source around them are ever parsed."""
