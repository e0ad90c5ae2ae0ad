"""Exports of the graph or a subgraph: to files, networkx, PyTorch Geometric and gensim."""
