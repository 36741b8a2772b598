"""Combines finished runs, and counts each shard and saved page once."""
