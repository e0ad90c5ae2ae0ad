"""The default rumour model: stacked logistic regressions, one per view of the tree.

The predictive value of the participants and the replies varies between corpora. A meta-learner
weights the views by their out-of-fold logits, together with the tree's statistics.
"""

from pathlib import Path

import numpy as np

from graphsec.labels.cross_validation import create_stacking_folds
from graphsec.labels.models.base import Reasons
from graphsec.labels.models.graph.standardisation import Standardiser
from graphsec.labels.models.graph.tree_dataset import TreeDataset, TreeModel
from graphsec.labels.models.graph.tree_features import (
    AUTHOR_VIEW,
    PARTICIPANT_VIEW,
    REPLY_VIEW,
    ROOT_VIEW,
    VIEWS,
    TreeVectoriser,
    attribute_to_words,
    concatenate_texts,
)
from graphsec.labels.models.logistic import LogisticRegression
from graphsec.labels.models.probabilities import compute_probabilities
from graphsec.labels.models.serialization import load_arrays, save_arrays

PRIOR_VIEW_WEIGHT = 0.25  # the meta-learner is regularised towards this weight for each view
META_LEARNER_PENALTY = 10.0


class LinearRumourModel(TreeModel):
    max_posts = 1_000

    vectoriser: TreeVectoriser
    standardiser: Standardiser
    base_learners: list[LogisticRegression]
    meta_learner: LogisticRegression

    def fit(self, inputs: TreeDataset, targets: np.ndarray) -> None:
        self.vectoriser = TreeVectoriser.fit(inputs)
        self.standardiser = Standardiser.fit(inputs.compute_statistics().to_numpy())
        matrices = self.vectoriser.transform(inputs)
        self.base_learners = [LogisticRegression.fit(matrix, targets) for matrix in matrices]

        class_count = len(self.settings.classes)
        out_of_fold_logits = np.zeros((len(inputs), len(VIEWS) * class_count), np.float32)
        folds = create_stacking_folds(inputs.roots["text"], targets, self.settings.seed)
        for train_rows, test_rows in folds:
            view_logits = []
            for matrix in matrices:
                learner = LogisticRegression.fit(matrix[train_rows], targets[train_rows])
                view_logits.append(learner.compute_logits(matrix[test_rows]))
            out_of_fold_logits[test_rows] = np.hstack(view_logits)
        features = np.hstack([out_of_fold_logits, self._standardise_statistics(inputs)])
        prior_weights = np.zeros((features.shape[1], class_count), np.float32)
        prior_weights[: out_of_fold_logits.shape[1]] = np.tile(
            PRIOR_VIEW_WEIGHT * np.eye(class_count), (len(VIEWS), 1)
        )
        prior = LogisticRegression(prior_weights, np.zeros(class_count))
        self.meta_learner = LogisticRegression.fit(features, targets, META_LEARNER_PENALTY, prior)
        # The loss is class-balanced, so restore the class priors.
        self.meta_learner.bias += np.log(np.bincount(targets))

    def predict(self, inputs: TreeDataset) -> np.ndarray:
        pairs = zip(self.base_learners, self.vectoriser.transform(inputs), strict=True)
        view_logits = [learner.compute_logits(matrix) for learner, matrix in pairs]
        features = np.hstack([*view_logits, self._standardise_statistics(inputs)])
        return compute_probabilities(self.meta_learner.compute_logits(features))

    def explain_predictions(self, inputs: TreeDataset, targets: np.ndarray) -> list[Reasons]:
        """Return each contribution to the target's logit, relative to the other classes' mean."""
        vectoriser = self.vectoriser
        texts, statistic_names = concatenate_texts(inputs), inputs.compute_statistics().columns
        matrices = dict(zip(VIEWS, vectoriser.transform(inputs), strict=True))
        statistics = self._standardise_statistics(inputs)
        tree_reasons = []
        for tree, target in enumerate(targets.tolist()):
            weights, statistic_weights = self._compute_effective_weights(target)
            reasons = attribute_to_words(
                texts[ROOT_VIEW][tree], vectoriser.root_features, weights[ROOT_VIEW]
            )
            reply_reasons = attribute_to_words(
                texts[REPLY_VIEW][tree], vectoriser.reply_features, weights[REPLY_VIEW]
            )
            reasons += [(f"replies: {word}", weight) for word, weight in reply_reasons]
            for view in (AUTHOR_VIEW, PARTICIPANT_VIEW):
                reasons.append((view, float((matrices[view][tree] @ weights[view])[0])))
            contributions = statistics[tree] * statistic_weights
            reasons += zip(statistic_names, contributions.tolist(), strict=True)
            tree_reasons.append(reasons)
        return tree_reasons

    def _compute_effective_weights(self, target: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Return the product of both stages: weights for each view, and for the statistics."""
        meta_weights = self.meta_learner.weights
        contrast = meta_weights[:, target] - np.delete(meta_weights, target, axis=1).mean(axis=1)
        boundaries = len(self.settings.classes) * np.arange(1, len(VIEWS) + 1)
        *view_contrasts, statistic_weights = np.split(contrast, boundaries)
        stages = zip(VIEWS, self.base_learners, view_contrasts, strict=True)
        view_weights = {view: learner.weights @ weights for view, learner, weights in stages}
        return view_weights, statistic_weights

    def _standardise_statistics(self, trees: TreeDataset) -> np.ndarray:
        return self.standardiser.transform(trees.compute_statistics().to_numpy())

    def save(self, directory: Path) -> None:
        save_arrays(self.vectoriser, directory / "views.npz")
        save_arrays(self.standardiser, directory / "scale.npz")
        save_arrays(self.meta_learner, directory / "blend.npz")
        for index, learner in enumerate(self.base_learners):
            save_arrays(learner, directory / f"view-{index}.npz")

    def load(self, directory: Path) -> None:
        self.vectoriser = load_arrays(TreeVectoriser, directory / "views.npz")
        self.standardiser = load_arrays(Standardiser, directory / "scale.npz")
        self.meta_learner = load_arrays(LogisticRegression, directory / "blend.npz")
        self.base_learners = [
            load_arrays(LogisticRegression, directory / f"view-{index}.npz")
            for index in range(len(VIEWS))
        ]
