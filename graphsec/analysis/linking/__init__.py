"""Linking accounts that belong to one person, across networks."""

from graphsec.analysis.linking.links import record_links

__all__ = ["record_links"]
