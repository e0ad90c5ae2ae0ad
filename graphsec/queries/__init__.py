"""The Cypher files, and the catalogue of named queries."""
