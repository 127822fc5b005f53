"""Fit each polytope that could hold the data, and measure how tightly it does."""

from dataclasses import dataclass
from math import lgamma, log

import numpy as np

from pmfviz.arrays import Array, Indices, unit_rows
from pmfviz.diagnosis.spectrum import Spectrum
from pmfviz.errors import InputError
from pmfviz.factorization.fit import factorize
from pmfviz.factorization.result import Factorization
from pmfviz.geometry.named import NAMES, Cube, L1Ball, Simplex, polytope
from pmfviz.geometry.polytope import Polytope

_ENCLOSED = 0.97  # volumes are compared where each polytope holds this share of the samples
_TIE = 0.02  # per dimension, of the log volume


@dataclass(frozen=True, eq=False)
class Reduced:
    """Samples in their signal directions: data ≈ points @ basis."""

    points: Array
    basis: Array
    dim: int  # of the cloud; `points` has one more column if its flat misses the origin
    noise: float | None

    @staticmethod
    def of(data: Array, columns: Indices, spectrum: Spectrum, dim: int, lifted: bool) -> "Reduced":
        """`spectrum` is that of some `columns`. `lifted` keeps the direction off the origin."""
        mean = data.mean(axis=0)
        scores = (data[:, columns] - spectrum.mean) @ spectrum.axes[:dim].T
        basis = np.linalg.qr((data - mean).T @ scores)[0].T
        across, noise = mean - basis @ mean @ basis, spectrum.noise(dim)
        # How far noise alone would tilt and shift the flat, as seen from the origin.
        leverage = 1 + ((basis @ mean / spectrum.values[:dim]) ** 2).sum()
        chance = (noise or 0) * (np.sqrt(len(mean) - dim) + 4) * np.sqrt(leverage / len(data))
        floor = 1e-7 * max(float(np.linalg.norm(mean)), spectrum.values[0])
        if np.linalg.norm(across) > max(0 if lifted else chance, floor):
            basis = np.vstack([basis, unit_rows(across)])
        return Reduced(data @ basis.T, basis, dim, noise)

    def quick_noise(self, noise: float | None) -> float | None:
        """At least a trace of noise, which spares a fit the long way to the exact solution."""
        weakest = float(self.points[:, self.dim - 1].std())
        return None if noise is None else max(noise, 0.003 * weakest)

    @property
    def through_origin(self) -> bool:
        return len(self.basis) == self.dim


@dataclass(frozen=True, eq=False)
class Candidate:
    """A polytope fitted to reduced samples. `log_volume` is that of its image around them."""

    polytope: Polytope
    offset: bool
    fit: Factorization
    log_volume: float

    @property
    def label(self) -> str:
        return f"{self.polytope.name}, rank {self.polytope.dim}" + ", with offset" * self.offset

    @property
    def pinned(self) -> bool:
        """Whether it is tied to the origin, and so has fewer unknowns."""
        return not self.offset and self.polytope.affine_dim == self.polytope.dim


def quick_fit(
    points: Array, shape: Polytope, offset: bool, noise: float | None, seed: np.random.Generator
) -> Factorization:
    """On a shapeless cloud starts never agree, and waiting for that would take most of the time."""
    return factorize(points, shape, offset=offset, noise=noise, seed=seed, rounds=2)


def fit_candidate(
    points: Array, shape: Polytope, offset: bool, noise: float | None, seed: np.random.Generator
) -> Candidate:
    fit = quick_fit(points, shape, offset, noise, seed)
    frame, dim = shape.frame, shape.affine_dim
    # Nearly all samples may sit at the centre, as those of a silent recording do.
    reach = max(1e-3, float(np.quantile(shape.gauge(fit.unmixed), _ENCLOSED, method="higher")))
    stretch = np.log(np.linalg.svd(frame.basis @ fit.mixing.T, compute_uv=False)).sum()
    return Candidate(shape, offset, fit, _log_local_volume(shape) + stretch + dim * log(reach))


def ranked_candidates(
    reduced: Reduced, allowed: list[tuple[Polytope, bool]], rng: np.random.Generator
) -> list[Candidate]:
    """Tightest first; on a near tie, the one with fewer unknowns."""
    fitted, noise = [], reduced.quick_noise(reduced.noise)
    for shape, offset in allowed:
        try:
            fitted.append(fit_candidate(reduced.points, shape, offset, noise, rng))
        except InputError:  # too few samples or directions for this one
            continue
    # A free offset lets a polytope hug the samples by chance, the more so if they are few.
    allowance = reduced.dim * (_TIE + 3 / len(reduced.points))

    def score(candidate: Candidate) -> float:
        # In 2-D the square and the diamond always tie, and the square is to come first.
        diamond = reduced.dim == 2 and isinstance(candidate.polytope, L1Ball)
        return candidate.log_volume - allowance * (candidate.pinned - 0.5 * diamond)

    return sorted(fitted, key=score)


def named_models(reduced: Reduced) -> list[tuple[Polytope, bool]]:
    """The named polytopes that can describe this cloud, each with or without an offset."""
    dim = reduced.dim
    # With an offset both cubes are one model, and nonnegative-sparse is the simplex.
    shifted = [(polytope(name, dim), True) for name in NAMES[: 1 + (dim > 1)]]
    if not reduced.through_origin:
        return [(polytope("simplex", dim + 1), False), *shifted * (dim > 1)]
    pinned = [(polytope(name, dim), False) for name in (NAMES[:4] if dim > 1 else NAMES[:3:2])]
    return pinned + shifted + [(polytope("nonnegative-sparse", dim), True)] * (dim > 1)


def _log_local_volume(shape: Polytope) -> float:
    dim = shape.affine_dim
    if isinstance(shape, Cube):
        return dim * log(2)
    if isinstance(shape, L1Ball):
        return dim * log(2 * dim**0.5) - lgamma(dim + 1)
    if isinstance(shape, Simplex):
        corners = shape.local_vertices
        return float(np.linalg.slogdet(corners[1:] - corners[0])[1]) - lgamma(dim + 1)
    return 0.0  # a custom polytope is only ever compared with itself
