"""Erase an account, and keep it out of later loads."""
