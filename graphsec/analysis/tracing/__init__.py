"""Trace one story, a set of posts with the same content, across all networks."""
