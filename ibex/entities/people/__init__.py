"""People's names: what looks like one, where a text holds one, and how well one fits an address."""
