"""A low-rank table from cells of unequal precision, where a missing cell has none.

This is probabilistic PCA by expectation maximisation. Its prior shrinks the rows that have few
cells, which plain alternating least squares would let run wild.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pmfviz.arrays import Array
from pmfviz.progress import Progress, report

_SETTLED = 1e-3  # the relative change of the noise's variance in one step
_TEMPERING = 4.0
_RIDGE = 1e-12


class Filled(NamedTuple):
    values: Tensor  # their plain projection on the subspace is the weighted one
    gains: Tensor  # the noise of each row's scores, over that of a whole row of precision 1


@dataclass(frozen=True, eq=False)
class LowRank:
    """Rows are mean + basis @ z + noise, where z is normal about `centre` with unit variance."""

    mean: Tensor
    basis: Tensor  # M x d
    centre: Tensor
    variance: Tensor  # of the noise, at precision 1

    def posterior(self, values: Tensor, precision: Tensor) -> tuple[Tensor, Tensor]:
        """The mean (n x d) and covariance (n x d x d) of each row's z."""
        gram = weighted_grams(precision, self.basis) / self.variance
        covariance = _inverse(gram, 1.0)
        rest = precision * (values - (self.mean + self.basis @ self.centre))
        pull = rest @ self.basis / self.variance
        return self.centre + (covariance * pull[:, None]).sum(dim=2), covariance

    def fill(self, values: Tensor, precision: Tensor) -> Filled:
        fitted = torch.addmm(self.mean, self.posterior(values, precision)[0], self.basis.T)
        trust = precision / precision.amax(dim=1, keepdim=True).clip(min=1e-300)
        axes, spread, _ = torch.linalg.svd(self.basis, full_matrices=False)
        # Noise matters most along the weakest directions.
        matters = (spread[-1] / spread.clip(min=1e-300)) ** 2 + 1e-300
        own = _inverse(weighted_grams(precision, axes), 1e-300).diagonal(dim1=1, dim2=2)
        gains = (own @ matters / matters.sum()).sqrt().nan_to_num(torch.inf)
        return Filled(torch.lerp(fitted, values, trust), gains)


def complete(
    values: Tensor,
    precision: Tensor,
    dim: int,
    centre: bool,
    most_steps: int = 200,
    progress: Progress | None = None,
) -> LowRank:
    """`values` (n x M) are finite, also where their `precision` is 0."""
    count, seen = len(values), (precision > 0).sum()
    full, usual = precision, float(precision[precision > 0].median())
    trust = (precision / usual).clip(max=1)
    average = (trust * values).sum(dim=0) / trust.sum(dim=0).clip(min=1e-300)
    mean = average * centre
    start = torch.lerp(average.expand_as(values), values, trust) - mean
    scores = _leading_scores(start, dim)
    covariance = values.new_zeros(count, dim, dim)
    floor = 1e-26 * (precision * values**2).sum() / seen + 1e-300
    variance, used = floor, values.new_zeros(())
    greatest = float(full.max())
    for step in range(most_steps):
        report(progress, 0.0)
        # A few very precise cells would trap the first steps, so they gain their say by degrees.
        cap = usual * _TEMPERING ** (step + 1)
        precision = full.clip(max=cap) if cap < greatest else full
        mean, basis = _features(values, precision, scores, covariance, centre)
        missed = (precision * (torch.addmm(mean, scores, basis.T) - values).square_()).sum()
        variance, before = (missed / (seen - used).clip(min=1)).clip(min=floor), variance
        # Whitening z at every step spares the slow drift of its scale.
        middle = scores.mean(dim=0)
        spread = (scores - middle).T @ (scores - middle) / count + covariance.mean(dim=0)
        energy, axes = torch.linalg.eigh(spread)
        energy = energy.clip(min=_RIDGE * float(energy[-1]) + 1e-300).sqrt()
        model = LowRank(mean, basis @ axes * energy, middle @ axes / energy, variance)
        if precision is full and abs(variance - before) <= _SETTLED * variance:
            break
        scores, covariance = model.posterior(values, precision)
        used = count * dim - covariance.diagonal(dim1=1, dim2=2).sum()
    return model


def filled(table: Array, dim: int) -> Array:
    """A small table with its NaN cells roughly filled in, from `dim` directions."""
    values, seen = torch.as_tensor(np.nan_to_num(table)), torch.as_tensor(1.0 - np.isnan(table))
    model = complete(values, seen, max(1, dim), centre=False, most_steps=10)
    return model.fill(values, seen).values.numpy()


def weighted_grams(precision: Tensor, basis: Tensor) -> Tensor:
    """basisᵀ diag(p) basis for each row p of `precision`."""
    dim = basis.shape[1]
    return (precision @ (basis[:, :, None] * basis[:, None]).flatten(1)).view(-1, dim, dim)


def _inverse(grams: Tensor, ridge: float) -> Tensor:
    """Overwrites the diagonals."""
    diagonal = grams.diagonal(dim1=1, dim2=2)
    diagonal.mul_(1 + _RIDGE).add_(ridge)
    return torch.linalg.inv_ex(grams).inverse


def _leading_scores(rows: Tensor, dim: int) -> Tensor:
    if len(rows) > rows.shape[1]:
        scores = rows @ torch.linalg.eigh(rows.T @ rows)[1][:, -dim:]
        return scores / scores.norm(dim=0).clip(min=1e-300)
    return torch.linalg.eigh(rows @ rows.T)[1][:, -dim:]


def _features(
    values: Tensor, precision: Tensor, scores: Tensor, covariance: Tensor, centre: bool
) -> tuple[Tensor, Tensor]:
    """The mean and basis that fit these scores best, feature by feature."""
    if centre:
        scores = torch.nn.functional.pad(scores, (0, 1), value=1.0)
        covariance = torch.nn.functional.pad(covariance, (0, 1, 0, 1))
    moments = covariance + scores[:, :, None] * scores[:, None]
    grams = (precision.T @ moments.flatten(1)).view(-1, *moments.shape[1:])
    fitted = (_inverse(grams, 1e-300) * ((precision * values).T @ scores)[:, None]).sum(dim=2)
    if centre:
        return fitted[:, -1], fitted[:, :-1]
    return torch.zeros_like(fitted[:, 0]), fitted
