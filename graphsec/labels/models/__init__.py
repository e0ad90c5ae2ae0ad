"""The model implementations, their base class, and shared training utilities."""
