"""The options of `Graph.behaviour` and `Graph.positions`."""

from typing import Annotated

from graphsec.errors import InputError
from graphsec.options.base import Choice, Identifier, Options, Range, Seed
from graphsec.options.listing import ListOptions, RowNumber


class ClusteringMethod(Choice):
    """The algorithm that clusters accounts."""

    KMEANS = "kmeans"
    MEAN_SHIFT = "mean-shift"
    SPECTRAL = "spectral"


class FeatureFamily(Choice):
    """A group of behaviour features."""

    VISITS = "visits"
    TERMS = "terms"
    RHYTHM = "rhythm"
    PROFILE = "profile"
    PLACE = "place"


class BehaviourOptions(Options):
    """The options of `Graph.behaviour`. An empty `features` selects every family."""

    method: ClusteringMethod = ClusteringMethod.KMEANS
    clusters: Annotated[int, Range(1, 200)] | None = None
    features: tuple[FeatureFamily, ...] = ()
    network: str | None = None
    min_activity: Annotated[int, Range(min=0)] = 3
    with_features: bool = False
    seed: Seed = 0

    def __post_init__(self) -> None:
        if self.clusters is not None and self.method is ClusteringMethod.MEAN_SHIFT:
            raise InputError(
                '`method="mean-shift"` estimates the number of clusters, and takes no `clusters`; '
                f"got {self.clusters}."
            )


class PositionsOptions(Options):
    """The options of `Graph.positions`."""

    accounts: tuple[Identifier, ...] = ()


class ClusterAccountsOptions(ListOptions):
    cluster: RowNumber | None = None
