"""Who wrote, published or made a thing, when, and what else it is called."""
