"""What a rerun may reuse: the journal of finished work, and the fingerprint of the code that did it."""
