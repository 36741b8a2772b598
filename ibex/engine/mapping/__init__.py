"""The map phase: hands pieces of shards to workers, which store the rows of their pages."""
