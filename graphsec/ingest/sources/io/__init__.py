"""Byte-level input: archives, compression, encodings, and delimited, JSON and columnar files."""
