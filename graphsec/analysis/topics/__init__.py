"""Unsupervised topics by latent Dirichlet allocation, and their counts over time."""
