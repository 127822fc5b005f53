"""Det-Max as a scikit-learn transformer."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from pmfviz.arrays import Array
from pmfviz.errors import InputError
from pmfviz.factorization.fit import factorize, numerical_rank
from pmfviz.factorization.observations import Observations
from pmfviz.factorization.settings import ITERATIONS, ROUNDS
from pmfviz.geometry.named import polytope as named_polytope
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress


class PMF(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """X ≈ sources @ components_ + offset_, with each row of sources in a polytope.

    This is `factorize`, whose docstring says more of each option. NaN and masked cells are
    missing values. A fit that did not converge gives a `ConvergenceWarning`.

    Parameters
    ----------
    n_components : int, optional
        The rank r. By default the polytope's dimension, or for a name the rank of X.
    polytope : str or Polytope, default "antisparse"
        Where the sources lie.
    offset : bool, default False
        X has an unknown constant added to each feature.
    normalize : bool, default False
        Each sample has a brightness of its own. For the simplex.
    nonnegative : bool, optional
        Whether the components must be. By default the data decides.
    sigma : array-like of shape (M,) or (N, M), optional
        The uncertainties for a `fit` that is given none. Those of single cells belong to the rows,
        so pass them to `fit` where the rows are split, as in cross-validation.
    noise : float, optional
        The standard deviation of the noise, if it is known.
    method : {"det-max", "projected-ascent", "alternating"}, default "det-max"
        The last two are the published iterations.
    init : {"random", "nndsvd"}, default "random"
        "nndsvd" adds that start, for nonnegative data.
    rounds : int, default 6
        How long Det-Max searches.
    iterations : int, default 10000
        The steps of a published iteration.
    device : str or torch.device, default "cpu"
        It must support float64.
    bound, history : bool, default False
        Fill those fields of `factorization_`.
    progress : callable, optional
        Gets the share of a fit that is done. If it returns False, `Stopped` is raised.
    random_state : int, Generator, RandomState or None, default 0
        The `seed` of the random starts.

    Attributes
    ----------
    components_ : ndarray of shape (r, M)
        The mixing matrix, transposed.
    offset_ : ndarray of shape (M,)
    n_components_ : int
    polytope_ : Polytope
    factorization_ : Factorization
        The whole result, with its `status` and `save`.

    Examples
    --------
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
        nonnegative: bool | None = None,
        sigma: Any = None,
        noise: float | None = None,
        method: str = "det-max",
        init: str = "random",
        rounds: int = ROUNDS,
        iterations: int = ITERATIONS,
        device: Any = "cpu",
        bound: bool = False,
        history: bool = False,
        progress: Progress | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.polytope = polytope
        self.offset = offset
        self.normalize = normalize
        self.nonnegative = nonnegative
        self.sigma = sigma
        self.noise = noise
        self.method = method
        self.init = init
        self.rounds = rounds
        self.iterations = iterations
        self.device = device
        self.bound = bound
        self.history = history
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, *, sigma: Any = None) -> "PMF":
        """Factorize X.

        Parameters
        ----------
        X : array-like of shape (N, M)
            One sample a row.
        y : None
            Ignored.
        sigma : array-like of shape (N, M) or (M,), optional
            The uncertainty of each cell or feature.

        Returns
        -------
        PMF
            This estimator.
        """
        X = self._validated(X, ensure_min_samples=2)
        options = self.get_params(deep=False)
        del options["n_components"]
        seed = options.pop("random_state")
        options |= {
            "polytope": self._polytope_for(X),
            "sigma": self.sigma if sigma is None else sigma,
            "seed": seed.randint(2**31 - 1) if isinstance(seed, np.random.RandomState) else seed,
        }
        fit = factorize(X, **options)
        self.factorization_, self.polytope_ = fit, fit.polytope
        self.components_, self.offset_ = fit.mixing.T, fit.offset
        self.n_components_ = self._n_features_out = fit.polytope.dim
        if not fit.converged:
            warnings.warn(fit.message, ConvergenceWarning, stacklevel=2)
        return self

    def fit_transform(self, X: Any, y: Any = None, *, sigma: Any = None) -> Array:
        """Factorize X, and give its sources.

        Parameters
        ----------
        X : array-like of shape (N, M)
        y : None
        sigma : array-like of shape (N, M) or (M,), optional

        Returns
        -------
        ndarray of shape (N, r)
        """
        return self.fit(X, sigma=sigma).factorization_.sources.copy()

    def transform(self, X: Any, *, sigma: Any = None) -> Array:
        """Find the points of the polytope that fit the rows of X best.

        Parameters
        ----------
        X : array-like of shape (N, M)
            One sample a row.
        sigma : array-like of shape (N, M) or (M,), optional
            The uncertainties. By default each feature is weighted as it was in the fit.

        Returns
        -------
        ndarray of shape (N, r)
            The sources.
        """
        check_is_fitted(self)
        return self.factorization_.transform(self._validated(X, reset=False), sigma=sigma)

    def inverse_transform(self, X: Any) -> Array:
        """Mix sources into observations.

        Parameters
        ----------
        X : array-like of shape (N, r)
            The sources.

        Returns
        -------
        ndarray of shape (N, M)
            With `normalize`, each row sums to 1.
        """
        check_is_fitted(self)
        return check_array(X, dtype=np.float64) @ self.components_ + self.offset_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _validated(self, X: Any, **options: Any) -> Any:
        """scikit-learn's checks, without their loss of a mask or of the columns' names."""
        if np.ma.isMaskedArray(X):
            X = np.ma.filled(X.astype(np.float64), np.nan)
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", **options)
        return X if hasattr(X, "columns") else values

    def _polytope_for(self, X: Any) -> Polytope:
        if not isinstance(self.polytope, Polytope):
            rank = self.n_components
            if rank is None:
                rank = numerical_rank(Observations.of(X), self.offset)
            return named_polytope(self.polytope, rank)
        if self.n_components not in (None, self.polytope.dim):
            raise InputError(
                f"n_components is {self.n_components}, but the polytope's dimension is "
                f"{self.polytope.dim}. Leave n_components out."
            )
        return self.polytope
