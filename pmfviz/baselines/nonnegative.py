"""NNDSVD (Boutsidis and Gallopoulos), and the nonnegative factorizations that start from it."""

from typing import Any

import torch
from torch import Tensor

from pmfviz.arrays import Array, as_count, as_matrix
from pmfviz.devices import to_tensor
from pmfviz.errors import InputError
from pmfviz.tolerances import RANK

_TINY = 1e-300


def nndsvd(X: Any, k: int, fill: str = "zeros", device: Any = "cpu") -> tuple[Array, Array]:
    """Nonnegative `left` (m x k) and `right` (n x k) with X ≈ left @ right.T.

    `fill="mean"` replaces their zeros by the mean of X.

    >>> left, right = nndsvd([[1, 2], [2, 4]], 1)
    >>> (left @ right.T).round(9).tolist()
    [[1.0, 2.0], [2.0, 4.0]]
    """
    left, right = _nndsvd(_checked(X, device, k=k), k, fill)
    return left.cpu().numpy(), right.cpu().numpy()


def nndsvd_tri(
    X: Any, k1: int, k2: int, fill: str = "zeros", device: Any = "cpu"
) -> tuple[Array, Array]:
    """The starts U (m x k1) and V (n x k2) of a tri-factorization X ≈ U B Vᵀ."""
    left, right = _nndsvd(_checked(X, device, k1=k1, k2=k2), max(k1, k2), fill)
    return left[:, :k1].cpu().numpy(), right[:, :k2].cpu().numpy()


def nmf(
    X: Any, k: int, iterations: int = 500, tol: float = 1e-6, device: Any = "cpu"
) -> tuple[Array, Array]:
    """Nonnegative `left` (m x k) and `right` (n x k) that minimise |X - left @ right.T|.

    Hierarchical alternating least squares from NNDSVD. It stops when a sweep gains less than
    `tol` of the squared error.
    """
    matrix = _checked(X, device, k=k)
    scale = matrix.max().clip(min=_TINY)
    matrix = matrix / scale
    left, right = (factor.T.contiguous() for factor in _nndsvd(matrix, k, "zeros"))
    total, error = matrix.square().sum(), torch.inf
    for _ in range(as_count(iterations, "iterations")):
        _sweep(left, right @ right.T, right @ matrix.T)
        gram, target = left @ left.T, left @ matrix
        _sweep(right, gram, target)
        error, before = float(total + (right * (gram @ right - 2 * target)).sum()), error
        if before - error <= tol * error:
            break
    return (left.T * scale.sqrt()).cpu().numpy(), (right.T * scale.sqrt()).cpu().numpy()


def tri_factorize(
    X: Any, k1: int, k2: int, iterations: int = 500, tol: float = 1e-6, device: Any = "cpu"
) -> tuple[Array, Array, Array]:
    """Nonnegative U (m x k1), B (k1 x k2) and V (n x k2) that minimise |X - U B Vᵀ|, as `nmf`."""
    matrix = _checked(X, device, k1=k1, k2=k2)
    scale = matrix.max().clip(min=_TINY)
    matrix = matrix / scale
    starts = _nndsvd(matrix, max(k1, k2), "zeros")
    left, right = starts[0][:, :k1].T.contiguous(), starts[1][:, :k2].T.contiguous()
    middle = torch.eye(k1, k2, dtype=matrix.dtype, device=matrix.device) + 0.01
    total, error = matrix.square().sum(), torch.inf
    for _ in range(as_count(iterations, "iterations")):
        _sweep(left, middle @ (right @ right.T) @ middle.T, middle @ right @ matrix.T)
        left_gram, seen = left @ left.T, left @ matrix
        _sweep(right, middle.T @ left_gram @ middle, middle.T @ seen)
        right_gram, target = right @ right.T, seen @ right.T
        # Multiplicative updates keep the small middle factor nonnegative.
        for _ in range(5):
            middle *= target / (left_gram @ middle @ right_gram).clip(min=_TINY)
        fitted = (middle * (left_gram @ middle @ right_gram - 2 * target)).sum()
        error, before = float(total + fitted), error
        if before - error <= tol * error:
            break
    return left.T.cpu().numpy(), (middle * scale).cpu().numpy(), right.T.cpu().numpy()


def _checked(X: Any, device: Any, **ranks: int) -> Tensor:
    matrix = as_matrix(X, "X")
    if matrix.min() < 0:
        place = [int(index) for index in divmod(matrix.argmin(), matrix.shape[1])]
        raise InputError(f"X{place} is negative. Clip or shift the data, or use factorize.")
    for name, rank in ranks.items():
        if as_count(rank, name) > min(matrix.shape):
            raise InputError(f"{name} is {rank}, but X has rank {min(matrix.shape)} at most.")
    return to_tensor(matrix, device)


def _nndsvd(matrix: Tensor, rank: int, fill: str) -> tuple[Tensor, Tensor]:
    if fill not in ("zeros", "mean"):
        raise InputError(f'fill must be "zeros" or "mean", not {fill!r}.')
    left, values, right = torch.linalg.svd(matrix, full_matrices=False)
    # Past the rank of X, singular vectors are arbitrary: those components are zero.
    values = torch.where(values > RANK * values[0], values, 0)[:rank]
    parts = [torch.stack([v.relu(), (-v).relu()]) for v in (left[:, :rank], right[:rank].T)]
    norms = [part.norm(dim=1, keepdim=True) for part in parts]
    mass, side = (norms[0] * norms[1]).max(dim=0)
    factors = []
    for part, norm in zip(parts, norms, strict=True):
        positive, negative = part / norm.clip(min=_TINY)
        unit = torch.where(side == 0, positive, negative)
        factor = torch.where(unit > RANK, unit, 0) * (values * mass).sqrt()
        factors.append(torch.where(factor > 0, factor, matrix.mean()) if fill == "mean" else factor)
    return factors[0], factors[1]


def _sweep(factor: Tensor, gram: Tensor, target: Tensor) -> None:
    """Minimise exactly over each row of `factor` in turn, in place."""
    for row, curvature in enumerate(gram.diagonal().tolist()):
        if curvature > 0:
            factor[row].add_(target[row] - gram[row] @ factor, alpha=1 / curvature).relu_()
