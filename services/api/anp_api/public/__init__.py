"""The read API, under /v1."""
