"""Multinomial logistic regression that supports fine-tuning, and is stored as plain arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from graphsec.labels.models.probabilities import compute_probabilities


@dataclass
class LogisticRegression:
    """`weights` has a row per feature and a column per class. The field names are `.npz` keys."""

    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(
        cls,
        features: csr_matrix | np.ndarray,
        targets: np.ndarray,
        penalty: float = 0.1,
        prior: Self | None = None,
    ) -> Self:
        """Minimise the class-balanced log loss plus `penalty` / 2 · ‖W − W₀‖², by L-BFGS.

        W₀ is `prior.weights`, or zero without a `prior`.
        """
        from scipy.optimize import minimize

        class_sizes = np.bincount(targets)
        class_count = len(class_sizes)
        sample_weights = (len(targets) / class_count / class_sizes[targets])[:, None]
        one_hot = np.eye(class_count)[targets]
        prior_logits = prior.compute_logits(features) if prior else 0

        def compute_loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            # The difference from the prior. Its last row is the bias, which is not penalised.
            delta = parameters.reshape(-1, class_count).astype(np.float32)
            probabilities = compute_probabilities(features @ delta[:-1] + delta[-1] + prior_logits)
            loss = -(sample_weights * one_hot * np.log(probabilities + 1e-30)).sum()
            errors = (sample_weights * (probabilities - one_hot)).astype(np.float32)
            gradient = np.vstack([features.T @ errors + penalty * delta[:-1], errors.sum(axis=0)])
            return loss + penalty / 2 * np.square(delta[:-1]).sum(dtype=float), gradient.ravel()

        solution = minimize(
            compute_loss_and_gradient,
            np.zeros((features.shape[1] + 1) * class_count),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": 100, "maxcor": 5, "ftol": 1e-4},
        )
        delta = solution.x.reshape(-1, class_count).astype(np.float32)
        if prior:
            return cls(prior.weights + delta[:-1], prior.bias + delta[-1])
        return cls(delta[:-1], delta[-1])

    def compute_logits(self, features: csr_matrix | np.ndarray) -> np.ndarray:
        return features @ self.weights + self.bias
