"""Generate the text, attachments and ground-truth labels of posts.

A label only changes the weights of a unigram mixture, so no classifier can be perfect. The anomaly
task requires the graph: many abnormal posts have ordinary text, and are identifiable only by their
author, parent or link. Links are therefore not included in the text.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.random import Generator

from graphsec.schema.tasks import ANOMALY, RUMOUR, TOPIC, WITNESS, Task
from graphsec.synthetic import sampling
from graphsec.synthetic.population import Accounts, People
from graphsec.synthetic.trees import Forest
from graphsec.synthetic.vocabulary import EVENT_CATEGORIES, INTERESTS, THEMES, TOPICS, TOWNS

MIN_WORDS_PER_POST = 9
MAX_WORDS_PER_POST = 16
CHINESE_FRACTION = 0.15
DISGUISED_FRACTION = 0.4  # of abnormal posts: those with ordinary text
THEME_INDEX = {name: index for index, name in enumerate(THEMES)}

_POST_KINDS = ["original", "repost", "reply", "quote"]


class MixtureComponent(NamedTuple):
    """The probability that a word comes from a theme. Each field is a scalar or one per post."""

    weight: float | np.ndarray
    theme_index: int | np.ndarray


def generate_texts(
    rng: Generator, is_chinese: np.ndarray, mixture: list[MixtureComponent]
) -> pl.Series:
    """Generate one text per item of `is_chinese`. The theme "common" has the remaining weight."""
    count = len(is_chinese)
    word_lists = [words.split() for languages in THEMES.values() for words in languages]
    lengths = np.array([len(words) for words in word_lists])
    starts = np.cumsum(lengths) - lengths
    vocabulary = pl.Series([word for words in word_lists for word in words])
    word_columns = []
    for position in range(MAX_WORDS_PER_POST):
        theme, residual = np.full(count, THEME_INDEX["common"]), rng.random(count)
        for weight, theme_index in mixture:
            theme = np.where((residual >= 0) & (residual < weight), theme_index, theme)
            residual -= weight
        list_index = 2 * theme + is_chinese
        words = vocabulary.gather(starts[list_index] + rng.integers(lengths[list_index]))
        if position >= MIN_WORDS_PER_POST:
            words = sampling.apply_mask(words, rng.random(count) < 0.5)
        word_columns.append(words)
    # One pseudoword in each English text gives the vocabulary a long tail.
    word_columns.append(sampling.apply_mask(sampling.sample_pseudowords(rng, count), ~is_chinese))
    text = pl.concat_str(word_columns, separator=" ", ignore_nulls=True)
    unspaced = text.str.replace_all(" ", "", literal=True)
    return pl.select(pl.when(pl.Series(is_chinese)).then(unspaced).otherwise(text)).to_series()


def generate_posts(
    rng: Generator, people: People, accounts: Accounts, forest: Forest
) -> pl.DataFrame:
    """Generate one row per post of `forest`, with a label column for each task.

    Reposts have no content and no labels. `parent` and `account` are indices.
    """
    count = len(forest.parent)
    person, is_root = accounts.person[forest.account], forest.parent < 0
    kind = np.where(is_root, 0, 1 + sampling.sample_weighted(rng, np.array([6, 3, 1]), count))
    topic = sampling.sample_weighted(rng, np.array([2, 1, 1, 1]), count)[forest.root]
    is_abnormal = _sample_anomalies(rng, forest, people.is_spammer[person])
    has_abnormal_text = is_abnormal & (rng.random(count) >= DISGUISED_FRACTION)

    # Each town has one event, which only its residents can witness.
    is_in_event = (rng.random(count) < 0.4)[forest.root]
    random_town = rng.integers(len(TOWNS), size=count)
    town = np.where(rng.random(count) < 0.3, people.town[person], random_town)[forest.root]
    category = town % len(EVENT_CATEGORIES)
    is_witness = is_in_event & (people.town[person] == town) & (rng.random(count) < 0.55)
    positions = (people.home[person] + rng.normal(0, 0.002, (count, 2))).round(5)
    is_geotagged = is_in_event & (rng.random(count) < np.where(is_witness, 0.3, 0.03))

    random_topic = rng.integers(len(TOPICS), size=count)
    mixture = [
        MixtureComponent(0.2, _get_theme_indices(TOPICS, topic)),
        MixtureComponent(0.04, _get_theme_indices(TOPICS, random_topic)),
        MixtureComponent(np.where(has_abnormal_text, 0.22, 0.01), THEME_INDEX["abnormal"]),
        MixtureComponent(0.1 * is_in_event, _get_theme_indices(EVENT_CATEGORIES, category)),
        MixtureComponent(np.where(is_witness, 0.18, 0.025), THEME_INDEX["witness"]),
        MixtureComponent(is_in_event * np.where(is_witness, 0.02, 0.1), THEME_INDEX["hearsay"]),
        MixtureComponent(
            np.where(forest.is_rumour, 0.15, 0.015),
            np.where(is_root, THEME_INDEX["rumour"], THEME_INDEX["doubt"]),
        ),
    ]
    is_chinese = (rng.random(count) < CHINESE_FRACTION)[forest.root]
    content = pl.DataFrame(
        {
            "text": generate_texts(rng, is_chinese, mixture),
            **_generate_attachments(rng, is_abnormal, topic),
            "lat": sampling.apply_mask(pl.Series(positions[:, 0]), is_geotagged),
            "lon": sampling.apply_mask(pl.Series(positions[:, 1]), is_geotagged),
            TOPIC.name: sampling.gather_words(TOPICS, topic),
            ANOMALY.name: get_class_names(ANOMALY, is_abnormal),
            WITNESS.name: sampling.apply_mask(get_class_names(WITNESS, is_witness), is_in_event),
        }
    )
    has_content = pl.Series(kind != _POST_KINDS.index("repost"))
    event_category = sampling.apply_mask(
        sampling.gather_words(EVENT_CATEGORIES, category), is_in_event
    )
    rumour_labels = sampling.apply_mask(get_class_names(RUMOUR, forest.is_rumour), is_root)
    return content.select(pl.when(has_content).then(pl.all()).name.keep()).with_columns(
        rumour_labels.alias(RUMOUR.name),
        parent=forest.parent,
        account=forest.account,
        seconds=forest.seconds,
        kind=sampling.gather_words(_POST_KINDS, kind),
        event=sampling.gather_words(TOWNS, town).str.to_lowercase() + "-" + event_category,
        event_category=event_category,
    )


def get_class_names(task: Task, is_positive: np.ndarray) -> pl.Series:
    """Return the positive or the negative class of a binary `task`, for each of `is_positive`."""
    assert task.verdict_classes is not None
    positive, negative = task.verdict_classes
    return sampling.gather_words([negative, positive], is_positive.astype(int))


def _get_theme_indices(theme_names: list[str], indices: np.ndarray) -> np.ndarray:
    """Convert `indices` into `theme_names` to indices into `THEMES`."""
    return np.array([THEME_INDEX[name] for name in theme_names])[indices]


def _sample_anomalies(rng: Generator, forest: Forest, is_spammer: np.ndarray) -> np.ndarray:
    """Sample abnormal posts: mostly those of spammers, and 60% of the children of those posts."""
    count = len(is_spammer)
    is_abnormal = rng.random(count) < np.where(is_spammer, 0.85, 0.04)
    has_abnormal_parent = (forest.parent >= 0) & is_abnormal[forest.parent]
    return is_abnormal | (has_abnormal_parent & (rng.random(count) < 0.6))


def _generate_attachments(
    rng: Generator, is_abnormal: np.ndarray, topic: np.ndarray
) -> dict[str, pl.Series]:
    """Generate at most one link, hashtag and image per post. Abnormal posts favour spam pages."""
    count = len(is_abnormal)
    links_to_spam = rng.random(count) < np.where(is_abnormal, 0.8, 0.02)
    spam_page_count = 5 + count // 400
    page = np.where(
        links_to_spam,
        rng.integers(spam_page_count, size=count),
        spam_page_count + sampling.sample_log_uniform(rng, count // 10 + 1, count),
    )
    page_count = page.max(initial=0) + 1
    sites = sampling.sample_pseudowords(rng, page_count // 8 + 1).gather(np.arange(page_count) // 8)
    page_urls = "https://" + sites + ".example/" + sampling.sample_ids(rng, "page", page_count)
    hashtag = np.where(
        rng.random(count) < 0.3, topic, len(TOPICS) + sampling.sample_log_uniform(rng, 20, count)
    )
    has_link = rng.random(count) < np.where(is_abnormal, 0.6, 0.25)
    has_hashtag = rng.random(count) < 0.2
    media_urls = "https://media.example/" + sampling.sample_ids(rng, "m", count)
    has_media = rng.random(count) < 0.05
    hashtags = sampling.gather_words(TOPICS + INTERESTS, hashtag)
    return {
        "links": sampling.apply_mask(page_urls.gather(page), has_link),
        "hashtags": sampling.apply_mask(hashtags, has_hashtag),
        "media": sampling.apply_mask(media_urls, has_media),
    }
