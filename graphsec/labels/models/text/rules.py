"""The rule-extracting matrix, followed by a naive Bayes classifier.

For each segment c, A(c) and B(c) are its relative frequencies in normal and in abnormal posts, and
its tendency is S(c) = A(c) − B(c). A word's tendency is the mean S of its segments, so it is
defined for unseen words too. The first stage matches a post against the abnormal words: the user's
words, and those whose tendency is below a threshold. The second stage is the naive Bayes posterior,
conditioned on the segments and that match.
"""

import json
import re
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit

from graphsec.errors import InputError
from graphsec.labels.models.base import Reasons, Settings
from graphsec.labels.models.text.base import TextModel
from graphsec.text.tokenisation import HAN_RANGES, mask_tokens, normalise_texts

SMOOTHING = 0.5  # the additive pseudocount
USER_WORD_WEIGHT = 100.0  # a finite substitute for infinite log-odds, in explanations
_HAN_CHARACTER = re.compile(f"[{HAN_RANGES}]")


class RuleMatrixModel(TextModel):
    """A binary classifier.

    Attributes:
        matrix: A row per segment (`token`). `normal` is A, `abnormal` is B, `tendency` is S, and
            `evidence` is the smoothed log-likelihood ratio log(B / A).
        threshold: The tendency below which a word is abnormal.
        prior_log_odds: The prior log-odds of the abnormal class.
        match_evidence: The log-likelihood ratios of no match and of a match in the first stage.
    """

    optional_settings = ("words",)

    matrix: pl.DataFrame
    threshold: float
    prior_log_odds: float
    match_evidence: list[float]

    def __init__(self, settings: Settings) -> None:
        if len(settings.classes) != 2:
            raise InputError(
                "The rules model takes two classes, a normal and an abnormal one, "
                f"got {len(settings.classes)}."
            )
        super().__init__(settings)

    def fit(self, inputs: pl.DataFrame, targets: np.ndarray) -> None:
        is_abnormal = self.settings.positive_mask[targets]
        words = _extract_words(inputs["text"])
        self.matrix = _build_rule_matrix(words, is_abnormal)
        if not len(targets):  # without labels, only a post with one of the user's words is abnormal
            self.threshold, self.prior_log_odds, self.match_evidence = 0.0, -np.inf, [0.0, 0.0]
            return
        min_tendencies = self._compute_min_tendencies(words, len(inputs))
        self.threshold = _select_threshold(min_tendencies, is_abnormal)
        is_match = min_tendencies < self.threshold
        counts = np.bincount(2 * is_abnormal + is_match, minlength=4).reshape(2, 2) + SMOOTHING
        likelihoods = counts / counts.sum(axis=1, keepdims=True)
        self.match_evidence = np.log(likelihoods[1] / likelihoods[0]).tolist()
        self.prior_log_odds = float(np.log(is_abnormal.sum() / (~is_abnormal).sum()))

    def predict(self, inputs: pl.DataFrame) -> np.ndarray:
        words = _extract_words(inputs["text"])
        is_match = self._compute_min_tendencies(words, len(inputs)) < self.threshold
        rules = self._join_rules(words).unique(["post", "token"]).sort("post", "token")
        evidence = np.bincount(rules["post"], rules["evidence"], len(inputs))
        match_evidence = np.take(self.match_evidence, is_match.astype(int))
        posteriors = expit(self.prior_log_odds + evidence + match_evidence)
        return self._expand_probabilities(np.where(self._has_user_word(inputs), 1, posteriors))

    def predict_stages(self, inputs: pl.DataFrame) -> dict[str, np.ndarray]:
        min_tendencies = self._compute_min_tendencies(_extract_words(inputs["text"]), len(inputs))
        is_match = (min_tendencies < self.threshold) | self._has_user_word(inputs)
        return {"word match": self._expand_probabilities(is_match.astype(float))}

    def explain_predictions(self, inputs: pl.DataFrame, targets: np.ndarray) -> list[Reasons]:
        """Return the user's words that match, and the naive Bayes evidence of each word."""
        reasons = [
            [(f"{word} (your list)", USER_WORD_WEIGHT) for word in matches]
            for matches in _match_words(inputs["text"], self.settings.words)
        ]
        signs = np.where(self.settings.positive_mask[targets], 1, -1)
        rules = self._join_rules(_extract_words(inputs["text"]))
        totals = rules.group_by("post", "word").agg(pl.sum("evidence"), pl.mean("tendency"))
        for post, word, evidence, tendency in totals.sort("word").iter_rows():
            name = f"{word} (abnormal word)" if tendency < self.threshold else word
            reasons[post].append((name, float(signs[post] * evidence)))
        return reasons

    def _join_rules(self, words: pl.DataFrame) -> pl.DataFrame:
        """Return a row per segment of `words`, with its matrix row, or zeros if it is unseen."""
        segments = words.explode("segments").rename({"segments": "token"})
        return segments.join(self.matrix, on="token", how="left").fill_null(0)

    def _compute_min_tendencies(self, words: pl.DataFrame, post_count: int) -> np.ndarray:
        """Return the minimum word tendency of each post, capped at 0."""
        means = self._join_rules(words).group_by("post", "word").agg(pl.mean("tendency"))
        minima = np.zeros(post_count)
        np.minimum.at(minima, means["post"].to_numpy(), means["tendency"].to_numpy())
        return minima

    def _has_user_word(self, inputs: pl.DataFrame) -> np.ndarray:
        return _match_words(inputs["text"], self.settings.words).list.len().to_numpy() > 0

    def _expand_probabilities(self, abnormal: np.ndarray) -> np.ndarray:
        """Return a column per class, from the probabilities of the `abnormal` class."""
        return np.where(self.settings.positive_mask, abnormal[:, None], 1 - abnormal[:, None])

    def save(self, directory: Path) -> None:
        self.matrix.write_parquet(directory / "matrix.parquet")
        parameters = [self.threshold, self.prior_log_odds, self.match_evidence]
        (directory / "bayes.json").write_text(json.dumps(parameters))

    def load(self, directory: Path) -> None:
        self.matrix = pl.read_parquet(directory / "matrix.parquet", glob=False)
        parameters = json.loads((directory / "bayes.json").read_text())
        self.threshold, self.prior_log_odds, self.match_evidence = parameters


def _split_segments(word: str) -> list[str]:
    """Return `word` in brackets, then its characters if it is Chinese, or else its 4-grams."""
    if _HAN_CHARACTER.match(word):
        return [f"[{word}]", *word]
    ngrams = [word[start : start + 4] for start in range(len(word) - 3)] if word.isalnum() else []
    return [f"[{word}]", *ngrams]


def _extract_words(texts: pl.Series) -> pl.DataFrame:
    """Return a row for each distinct `word` of each `post` index, with the word's `segments`."""
    tokens = pl.Series([mask_tokens(text or "") for text in texts], dtype=pl.List(pl.String))
    rows = tokens.to_frame("word").with_row_index("post").explode("word").drop_nulls().unique()
    words = rows["word"].unique()
    segments = pl.Series([_split_segments(word) for word in words], dtype=pl.List(pl.String))
    return rows.join(pl.DataFrame({"word": words, "segments": segments}), on="word")


def _match_words(texts: pl.Series, words: tuple[str, ...]) -> pl.Series:
    """Return the `words` that occur in each text: at word boundaries, or anywhere in Chinese."""

    def delimit_tokens(values: pl.Series) -> pl.Series:
        tokens = normalise_texts(values).str.extract_all(
            rf"[{HAN_RANGES}]|[\w&&[^{HAN_RANGES}]]+|\S"
        )
        return " " + tokens.list.join(" ") + " "

    pattern_words = dict(zip(delimit_tokens(pl.Series(words, dtype=pl.String)), words, strict=True))
    patterns = pl.Series([pattern for pattern in pattern_words if pattern.strip()], dtype=pl.String)
    matches = delimit_tokens(texts).str.extract_many(patterns.implode(), overlapping=True)
    return matches.list.eval(pl.element().replace(pattern_words)).list.unique(maintain_order=True)


def _build_rule_matrix(words: pl.DataFrame, is_abnormal: np.ndarray) -> pl.DataFrame:
    segments = words.select("post", token="segments").explode("token").unique()
    segments = segments.with_columns(
        is_abnormal=pl.Series(is_abnormal, dtype=pl.Boolean).gather(segments["post"])
    )
    normal, abnormal = pl.col("normal"), pl.col("abnormal")

    def smooth_frequencies(counts: pl.Expr) -> pl.Expr:
        return (counts + SMOOTHING) / (counts + SMOOTHING).sum()

    evidence = (smooth_frequencies(abnormal) / smooth_frequencies(normal)).log()
    return (
        segments.group_by("token")
        .agg(normal=(~pl.col("is_abnormal")).sum(), abnormal=pl.sum("is_abnormal"))
        .with_columns(normal / normal.sum(), abnormal / abnormal.sum(), evidence=evidence)
        .select("token", normal, abnormal, (normal - abnormal).alias("tendency"), "evidence")
        .sort("token")
    )


def _select_threshold(min_tendencies: np.ndarray, is_abnormal: np.ndarray) -> float:
    """Return the threshold that maximises Youden's J = true-positive rate − false-positive rate."""
    values, ranks = np.unique(np.append(min_tendencies, 0), return_inverse=True)
    gains = np.where(is_abnormal, 1 / is_abnormal.sum(), -1 / (~is_abnormal).sum())
    youden_j = np.bincount(ranks[:-1], gains, len(values)).cumsum()[:-1]
    if not len(youden_j):
        return 0.0
    index = youden_j.argmax()
    return float(values[index : index + 2].mean())
