"""What a page calls each of its identifiers: candidate names, the evidence for each, and its score."""
