"""Forwarding trees: their metrics, their growth, and the accounts that spread them."""
