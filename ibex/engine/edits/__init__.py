"""A user's changes to a result, applied to its tables and to its stored rows."""
