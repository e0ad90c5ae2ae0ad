"""General-purpose helpers with no knowledge of the graph."""
