"""Learned percolation graph matching: expand the seeds with a model fitted on held-out seeds."""
