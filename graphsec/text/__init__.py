"""Tokenisation, features, topics and near-duplicates of English and Chinese text.

This module imports nothing, so that a caller loads only the libraries that it needs.
"""
