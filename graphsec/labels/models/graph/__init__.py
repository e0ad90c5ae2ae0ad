"""The models that use graph structure: forwarding trees, profiles and neighbours."""
