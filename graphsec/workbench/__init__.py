"""The workbench: a local web UI, which reads and writes the graph only through `Graph`."""
