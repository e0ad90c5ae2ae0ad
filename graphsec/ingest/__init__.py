"""Adding data to the graph and erasing it: readers, collectors, cleaning and loading."""
