"""Detect pairs of accounts that repeatedly share the same objects within a time window."""
