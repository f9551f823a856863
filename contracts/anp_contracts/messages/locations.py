"""Station locations, and their review."""
