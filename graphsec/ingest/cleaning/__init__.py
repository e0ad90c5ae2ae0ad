"""Convert raw rows from any source to the types and rules of the standard tables."""
