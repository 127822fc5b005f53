"""NNDSVD (Boutsidis and Gallopoulos), and the nonnegative factorizations that start from it."""

from typing import Any

import torch
from torch import Tensor

from pmfviz.arrays import Array, as_count, as_generator, as_matrix, as_number
from pmfviz.devices import to_tensor
from pmfviz.errors import InputError
from pmfviz.progress import Progress, portion, report
from pmfviz.tolerances import RANK

_TINY = 1e-300
_SPARE_DIRECTIONS = 10
_FULL_SVD_WIDTHS = 8  # where the shorter side is under this many subspaces, iterating gains nothing
_MOST_SWEEPS = 10  # directions that need more lie in a flat spectrum, where any of them is as good
_START_SHARE = 0.1  # of the work of a factorization


def nndsvd(
    X: Any, k: int, fill: str = "zeros", device: Any = "cpu", *, progress: Progress | None = None
) -> tuple[Array, Array]:
    """Give nonnegative factors with X ≈ left @ right.T, as a start for NMF.

    Each of the k leading singular pairs is cut to its positive or its negative parts, whichever
    are larger. A large X gets a truncated SVD.

    Parameters
    ----------
    X : array-like of shape (m, n)
        Nonnegative numbers.
    k : int
        The number of components, at most min(m, n).
    fill : {"zeros", "mean"}, default "zeros"
        "mean" replaces the factors' zeros by the mean of X.
    device : str or torch.device, default "cpu"
        Where to compute; it needs float64.
    progress : callable, optional
        Called with the share of the work that is done. Returning False raises `Stopped`.

    Returns
    -------
    left : ndarray of shape (m, k)
    right : ndarray of shape (n, k)

    Examples
    --------
    >>> left, right = nndsvd([[1, 2], [2, 4]], 1)
    >>> (left @ right.T).round(9).tolist()
    [[1.0, 2.0], [2.0, 4.0]]
    """
    left, right = _nndsvd(_checked(X, device, k=k), k, fill, progress)
    return left.cpu().numpy(), right.cpu().numpy()


def nndsvd_tri(
    X: Any,
    k1: int,
    k2: int,
    fill: str = "zeros",
    device: Any = "cpu",
    *,
    progress: Progress | None = None,
) -> tuple[Array, Array]:
    """Give the NNDSVD starts of a tri-factorization X ≈ U B Vᵀ.

    Parameters
    ----------
    X : array-like of shape (m, n)
        Nonnegative numbers.
    k1, k2 : int
        The numbers of row and of column components, each at most min(m, n).
    fill : {"zeros", "mean"}, default "zeros"
        "mean" replaces the factors' zeros by the mean of X.
    device : str or torch.device, default "cpu"
        Where to compute; it needs float64.
    progress : callable, optional
        Called with the share of the work that is done. Returning False raises `Stopped`.

    Returns
    -------
    U : ndarray of shape (m, k1)
    V : ndarray of shape (n, k2)

    Examples
    --------
    >>> [start.shape for start in nndsvd_tri([[1, 0, 2], [0, 3, 1]], 1, 2)]
    [(2, 1), (3, 2)]
    """
    left, right = _nndsvd(_checked(X, device, k1=k1, k2=k2), max(k1, k2), fill, progress)
    return left[:, :k1].cpu().numpy(), right[:, :k2].cpu().numpy()


def nmf(
    X: Any,
    k: int,
    iterations: int = 500,
    tol: float = 1e-6,
    device: Any = "cpu",
    *,
    progress: Progress | None = None,
) -> tuple[Array, Array]:
    """Minimise |X - left @ right.T| over nonnegative factors.

    The method is hierarchical alternating least squares, from NNDSVD.

    Parameters
    ----------
    X : array-like of shape (m, n)
        Nonnegative numbers.
    k : int
        The number of components, at most min(m, n).
    iterations : int, default 500
        The most sweeps.
    tol : float, default 1e-6
        Stop when a sweep gains less than this share of the squared error.
    device : str or torch.device, default "cpu"
        Where to compute; it needs float64.
    progress : callable, optional
        Called with the share of the work that is done. Returning False raises `Stopped`.

    Returns
    -------
    left : ndarray of shape (m, k)
    right : ndarray of shape (n, k)

    Examples
    --------
    >>> left, right = nmf([[1, 0, 1], [0, 2, 2], [1, 2, 3]], 2)
    >>> (left @ right.T).round(3)[2].tolist()
    [1.0, 2.0, 3.0]
    """
    matrix = _checked(X, device, k=k)
    iterations, tol = as_count(iterations, "iterations"), as_number(tol, "tol", 0, 1)
    scale = matrix.max().clip(min=_TINY)
    matrix = matrix / scale
    starts = _nndsvd(matrix, k, "zeros", portion(progress, 0, _START_SHARE))
    left, right = (factor.T.contiguous() for factor in starts)
    total, error = matrix.square().sum(), torch.inf
    for turn in range(iterations):
        report(portion(progress, _START_SHARE, 1), turn / iterations)
        _sweep(left, right @ right.T, right @ matrix.T)
        gram, target = left @ left.T, left @ matrix
        _sweep(right, gram, target)
        error, before = float(total + (right * (gram @ right - 2 * target)).sum()), error
        if before - error <= tol * error:
            break
    return (left.T * scale.sqrt()).cpu().numpy(), (right.T * scale.sqrt()).cpu().numpy()


def tri_factorize(
    X: Any,
    k1: int,
    k2: int,
    iterations: int = 500,
    tol: float = 1e-6,
    device: Any = "cpu",
    *,
    progress: Progress | None = None,
) -> tuple[Array, Array, Array]:
    """Minimise |X - U B Vᵀ| over three nonnegative factors, in the way of `nmf`.

    Parameters
    ----------
    X : array-like of shape (m, n)
        Nonnegative numbers.
    k1, k2 : int
        The numbers of row and of column components, each at most min(m, n).
    iterations : int, default 500
        The most sweeps.
    tol : float, default 1e-6
        Stop when a sweep gains less than this share of the squared error.
    device : str or torch.device, default "cpu"
        Where to compute; it needs float64.
    progress : callable, optional
        Called with the share of the work that is done. Returning False raises `Stopped`.

    Returns
    -------
    U : ndarray of shape (m, k1)
    B : ndarray of shape (k1, k2)
    V : ndarray of shape (n, k2)

    Examples
    --------
    >>> U, B, V = tri_factorize([[1, 2], [2, 4]], 1, 1)
    >>> (U @ B @ V.T).round(6).tolist()
    [[1.0, 2.0], [2.0, 4.0]]
    """
    matrix = _checked(X, device, k1=k1, k2=k2)
    iterations, tol = as_count(iterations, "iterations"), as_number(tol, "tol", 0, 1)
    scale = matrix.max().clip(min=_TINY)
    matrix = matrix / scale
    starts = _nndsvd(matrix, max(k1, k2), "zeros", portion(progress, 0, _START_SHARE))
    left, right = starts[0][:, :k1].T.contiguous(), starts[1][:, :k2].T.contiguous()
    middle = torch.eye(k1, k2, dtype=matrix.dtype, device=matrix.device) + 0.01
    total, error = matrix.square().sum(), torch.inf
    for turn in range(iterations):
        report(portion(progress, _START_SHARE, 1), turn / iterations)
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


def _nndsvd(
    matrix: Tensor, rank: int, fill: str, progress: Progress | None
) -> tuple[Tensor, Tensor]:
    if fill not in ("zeros", "mean"):
        raise InputError(f'fill must be "zeros" or "mean", not {fill!r}.')
    left, values, right = _leading_svd(matrix, rank, progress)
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


def _leading_svd(matrix: Tensor, rank: int, progress: Progress | None) -> tuple[Tensor, ...]:
    """At least `rank` singular triplets, by subspace iteration where that is quicker."""
    width = rank + _SPARE_DIRECTIONS
    if min(matrix.shape) <= _FULL_SVD_WIDTHS * width:
        report(progress, 0)
        return torch.linalg.svd(matrix, full_matrices=False)
    image = matrix @ matrix.new_tensor(as_generator(0).standard_normal((matrix.shape[1], width)))
    for sweep in range(_MOST_SWEEPS):
        report(progress, sweep / _MOST_SWEEPS)
        basis = torch.linalg.qr(image).Q
        turn, values, right = torch.linalg.svd(basis.T @ matrix, full_matrices=False)
        left, image = basis @ turn, matrix @ right.T
        if (image - left * values)[:, :rank].abs().max() <= RANK * values[0]:
            break
    return left, values, right


def _sweep(factor: Tensor, gram: Tensor, target: Tensor) -> None:
    """Minimise exactly over each row of `factor` in turn, in place."""
    for row, curvature in enumerate(gram.diagonal().tolist()):
        if curvature > 0:
            factor[row].add_(target[row] - gram[row] @ factor, alpha=1 / curvature).relu_()
