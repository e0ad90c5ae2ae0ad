"""A seeded generator of two synthetic networks, with the ground truth for every analysis."""

from graphsec.synthetic.generator import World, world
from graphsec.synthetic.population import NETWORKS
from graphsec.synthetic.scenarios import Story

__all__ = ["NETWORKS", "Story", "World", "world"]
