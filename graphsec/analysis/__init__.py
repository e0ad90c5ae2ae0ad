"""The analyses that need no trained label model. None imports another."""
