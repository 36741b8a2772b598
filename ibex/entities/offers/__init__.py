"""Things for sale and their prices, from markup and from what a page prints."""
