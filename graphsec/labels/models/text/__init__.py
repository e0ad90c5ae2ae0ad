"""The models that classify a post by its text."""
