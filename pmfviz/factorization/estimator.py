"""Det-Max as a scikit-learn transformer."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.factorization.fit import factorize, normalized
from pmfviz.factorization.prepare.subspace import exact_rank
from pmfviz.geometry.named import polytope as named_polytope
from pmfviz.geometry.polytope import Polytope


class PMF(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """X ≈ sources @ components_ + offset_, with each row of sources in a polytope.

    `polytope` is a name or a `Polytope`. `n_components` defaults to that polytope's dimension, or
    for a name to the rank of X. The other parameters are those of `factorize`, and
    `factorization_` is its whole result.

    >>> import pmfviz as pv
    >>> X = pv.mix(pv.sample(pv.polytope("sparse", 3), 99, "scattered", seed=0), 6, seed=0).data
    >>> model = PMF(n_components=3, polytope="sparse")
    >>> np.allclose(model.inverse_transform(model.fit_transform(X)), X, atol=1e-6)
    True
    """

    def __init__(
        self,
        n_components: int | None = None,
        polytope: str | Polytope = "antisparse",
        *,
        offset: bool = False,
        normalize: bool = False,
        method: str = "det-max",
        device: str = "cpu",
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.polytope = polytope
        self.offset = offset
        self.normalize = normalize
        self.method = method
        self.device = device
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> "PMF":
        X = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        if isinstance(self.polytope, Polytope):
            self.polytope_ = self.polytope
            if self.n_components not in (None, self.polytope.dim):
                raise InputError(
                    f"n_components is {self.n_components}, but the polytope's dimension is "
                    f"{self.polytope.dim}. Leave n_components out."
                )
        else:
            rank = exact_rank(X, self.offset) if self.n_components is None else self.n_components
            self.polytope_ = named_polytope(self.polytope, rank)
        seed = self.random_state
        fit = factorize(
            X,
            self.polytope_,
            seed=seed.randint(2**31 - 1) if isinstance(seed, np.random.RandomState) else seed,
            offset=self.offset,
            normalize=self.normalize,
            method=self.method,
            device=self.device,
        )
        self.factorization_, self.components_, self.offset_ = fit, fit.mixing.T, fit.offset
        self.n_components_ = self._n_features_out = self.polytope_.dim
        return self

    def transform(self, X: Any) -> Array:
        """The sources of the rows of X, inside the polytope."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        fit = self.factorization_
        scaled = normalized(X) if self.normalize else X
        return self.polytope_.project(scaled @ fit.unmixing.T + fit.intercept)

    def inverse_transform(self, X: Any) -> Array:
        """The observations that these sources give; with `normalize`, each sums to 1."""
        check_is_fitted(self)
        return check_array(X, dtype=np.float64) @ self.components_ + self.offset_
