"""Open a workspace, manage its server, and back it up."""
