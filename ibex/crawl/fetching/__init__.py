"""Requests: whose turn it is, what robots.txt allows, and HTTP itself."""
