"""The options of `link`, `verify` and `review`. The `Graph` methods document each field."""

from typing import Annotated

from graphsec.errors import InputError, OptionError
from graphsec.options.base import Choice, Options, PositiveInt, Range, Seed
from graphsec.options.listing import ListOptions

_MIN_MINUTES = 1 / 60
_MAX_MINUTES = 24 * 60


class LinkMethod(Choice):
    LEARNED = "learned"
    EGO = "ego"


class SeedChoice(Choice):
    RANDOM = "random"
    DEGREE = "degree"
    PAGERANK = "pagerank"


class LocationOptions(Options):
    """The options of the location check, which `verify` and `link` both run."""

    minutes: float = 10
    near_km: Annotated[float, Range(greater_than=0)] = 1
    far_km: float = 50
    peak_times: bool = False
    clock_offset: Annotated[float, Range(min=-48, max=48)] | None = None

    def __post_init__(self) -> None:
        if not _MIN_MINUTES <= self.minutes <= _MAX_MINUTES:
            expected = f"between 1/60 (one second) and {_MAX_MINUTES} (one day)"
            raise OptionError("minutes", expected, self.minutes)
        if self.near_km > self.far_km:
            raise OptionError("near_km", f"at most `far_km` ({self.far_km:g})", self.near_km)


class LinkOptions(Options):
    """The options of `link`. The field names are also the keys of `Run.parameters`."""

    method: LinkMethod = LinkMethod.LEARNED
    candidates: Annotated[int, Range(min=0, max=100)] = 0
    threshold: float | None = None
    location: bool = True
    rule: LocationOptions = LocationOptions()
    trajectories: bool = False
    seed_count: PositiveInt | None = None
    seed_choice: SeedChoice = SeedChoice.RANDOM
    seed: Seed = 0

    def __post_init__(self) -> None:
        is_ego = self.method == LinkMethod.EGO
        if self.seed_count is None and self.seed_choice != SeedChoice.RANDOM:
            raise InputError("`seed_choice` requires `seed_count`, the number of seeds to select.")
        if self.trajectories and (is_ego or not self.location):
            raise InputError(
                '`trajectories=True` cannot be combined with `method="ego"` or `location=False`.'
            )
        if self.threshold is None:
            return
        if is_ego and self.threshold < 1:
            expected = 'a similarity of at least 1 with `method="ego"`'
            raise OptionError("threshold", expected, self.threshold)
        if not is_ego and not 0.5 <= self.threshold <= 1:
            raise OptionError("threshold", "a probability between 0.5 and 1", self.threshold)


class LinkReviewOptions(Options):
    """The options of `review`."""

    limit: PositiveInt = 50


class LinkStatus(Choice):
    """The status of a link, in ascending order of precedence."""

    PROPOSED = "proposed"
    SEED = "seed"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class LinkListOptions(ListOptions):
    status: tuple[LinkStatus, ...] = ()
