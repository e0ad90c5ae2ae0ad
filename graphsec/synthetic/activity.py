"""Generate the check-ins and visits tables."""

import numpy as np
import polars as pl
from numpy.random import Generator

from graphsec.synthetic import sampling
from graphsec.synthetic.population import PEAK_HOURS, Accounts, People
from graphsec.synthetic.vocabulary import VISIT_CATEGORIES

LOCATIONS_PER_PERSON = 4
VISITS_PER_SESSION = 4
CHECKIN_PROBABILITY = 0.5  # that a trip is recorded, for each of the person's accounts


def generate_checkins(
    rng: Generator, people: People, accounts: Accounts, count: int
) -> pl.DataFrame:
    """Generate about `count` check-ins, from trips to each person's frequent locations.

    Three fifths of the people make trips. A trip may be recorded on both networks.
    """
    trip_count = round(count * len(people) / (CHECKIN_PROBABILITY * len(accounts)))
    makes_trips = rng.permutation(len(people)) % 5 < 3
    person = sampling.sample_weighted(rng, people.activity * makes_trips, trip_count)
    offsets = rng.normal(0, 0.04, (len(people), LOCATIONS_PER_PERSON, 2))
    frequent_locations = people.home[:, None] + offsets
    location_index = sampling.sample_log_uniform(rng, LOCATIONS_PER_PERSON, trip_count)
    destinations = frequent_locations[person, location_index]
    seconds = sampling.sample_seconds(rng, PEAK_HOURS[people.persona[person]])

    account = people.accounts[person]
    trip, network = np.nonzero((account >= 0) & (rng.random(account.shape) < CHECKIN_PROBABILITY))
    positions = (destinations[trip] + rng.normal(0, 0.0003, (len(trip), 2))).round(5)
    return accounts.get_keys(account[trip, network], "user").with_columns(
        time=sampling.convert_to_timestamps(seconds[trip] + rng.integers(240, size=len(trip))),
        lat=positions[:, 0],
        lon=positions[:, 1],
    )


def generate_visits(rng: Generator, people: People, accounts: Accounts, count: int) -> pl.DataFrame:
    """Generate about `count` visits, in sessions.

    Each persona visits one category more often than the others, and with a longer dwell time.
    """
    session_count = count // VISITS_PER_SESSION
    account = sampling.sample_weighted(rng, people.activity[accounts.person], session_count)
    persona = people.persona[accounts.person[account]]
    category = rng.integers(len(VISIT_CATEGORIES), size=(session_count, VISITS_PER_SESSION))
    category = np.where(rng.random(category.shape) < 0.55, persona[:, None], category)
    dwell_seconds = 5 + rng.exponential(np.where(category == persona[:, None], 180, 60))
    session_start = sampling.sample_seconds(rng, PEAK_HOURS[persona])
    seconds = session_start[:, None] + np.cumsum(dwell_seconds, axis=1) - dwell_seconds
    return (
        accounts.get_keys(np.repeat(account, VISITS_PER_SESSION), "user")
        .with_columns(
            time=sampling.convert_to_timestamps(seconds.ravel()),
            category=sampling.gather_words(VISIT_CATEGORIES, category.ravel()),
        )
        .with_columns(url=pl.format("https://{}.example/", "category"))
    )
