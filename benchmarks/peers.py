"""The tools that each field uses. Each takes data (N x M) and a rank, and gives the mixing."""

import logging
import warnings

import numpy as np
from pymcr.mcr import McrAR
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning


def purest_rows(data, rank):
    """Successive projection (Araújo et al. 2001): each row is the longest that the others leave."""
    rest, rows = data.copy(), []
    for _ in range(rank):
        rows.append(np.einsum("ij,ij->i", rest, rest).argmax())
        direction = rest[rows[-1]] / np.linalg.norm(rest[rows[-1]])
        rest -= np.outer(rest @ direction, direction)
    return rows


def pymcr(data, rank):
    """MCR-ALS with pyMCR's defaults, except that a rise of the error does not end it early."""
    logging.disable(logging.INFO)
    model = McrAR(tol_increase=None)
    model.fit(data, ST=data[purest_rows(data, rank)])
    return model.ST_opt_.T


def sklearn_nmf(data, rank):
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return NMF(rank, max_iter=1000, random_state=0).fit(data.clip(min=0)).components_.T


def min_vol_nmf(data, rank, weight=0.1, ridge=0.1, iterations=300):
    """|Y - S Hᵀ|² + λ log det(HᵀH + δI), with columns of H that sum to 1.

    The model of Leplat, Gillis and Ang (2020), which lets brightness vary. λ starts as `weight`
    times the ratio of the two terms. Each factor takes a few exact column updates in turn, with
    the log det replaced by its tangent.
    """
    mixing = data[purest_rows(data, rank)].clip(min=0).T
    mixing /= mixing.sum(axis=0)
    ridge = ridge * np.mean(np.sum(mixing**2, axis=0)) * np.eye(rank)
    sources = np.zeros((rank, len(data)))
    _nonnegative_rows(sources, mixing.T @ mixing, mixing.T @ data.T, sweeps=100)
    volume = np.linalg.slogdet(mixing.T @ mixing + ridge)[1] - np.linalg.slogdet(ridge)[1]
    weight *= np.sum((data - sources.T @ mixing.T) ** 2) / volume
    for _ in range(iterations):
        gram = sources @ sources.T + weight * np.linalg.inv(mixing.T @ mixing + ridge)
        target = sources @ data
        for k in np.tile(np.arange(rank), 3):
            mixing[:, k] = _onto_simplex(mixing[:, k] + (target[k] - mixing @ gram[k]) / gram[k, k])
        _nonnegative_rows(sources, mixing.T @ mixing, mixing.T @ data.T, sweeps=3)
    return mixing


def vca(data, rank, runs=10, dim=0.1):
    """Vertex component analysis (Nascimento and Bioucas-Dias 2005).

    Its directions are random, so this keeps the run whose corners span the largest volume. It
    would take the noise of dim rows for corners, so those are masked first, as its users do.
    """
    lengths = np.linalg.norm(data, axis=1)
    data = data[lengths >= dim * lengths.mean()]
    mean = data.mean(axis=0)
    centred = np.linalg.svd(data - mean, full_matrices=False)[2][:rank]
    power = np.sum(data**2) / len(data)
    kept = np.sum(((data - mean) @ centred.T) ** 2) / len(data) + mean @ mean
    signal, noise = kept - power * rank / data.shape[1], power - kept
    if signal > noise * rank * 10**1.5:  # the paper's threshold of 15 + 10 log r dB
        basis = np.linalg.svd(data, full_matrices=False)[2][:rank]
        scores = data @ basis.T
        scores = scores[scores @ scores.mean(axis=0) > 0]
        denoised, points = scores @ basis, scores / (scores @ scores.mean(axis=0))[:, None]
    else:
        scores = (data - mean) @ centred[:-1].T
        height = np.full(len(data), np.linalg.norm(scores, axis=1).max())
        denoised, points = scores @ centred[:-1] + mean, np.column_stack([scores, height])
    choices = [_extreme_rows(points, np.random.default_rng(seed)) for seed in range(runs)]
    return denoised[max(choices, key=lambda rows: abs(np.linalg.det(points[rows])))].T


def n_findr(data, rank, sweeps=5):
    """The rows that span the largest simplex (Winter 1999), by swapping one corner at a time.

    The origin is a further corner, since brightness varies.
    """
    scores = data @ np.linalg.svd(data, full_matrices=False)[2][:rank].T
    rows = purest_rows(scores, rank)
    for k in np.tile(np.arange(rank), sweeps):
        rows[k] = np.abs(scores @ np.linalg.inv(scores[rows])[:, k]).argmax()
    return data[rows].T


def weighted_nmf(data, sigma, rank, starts=10, iterations=1000):
    """Sources and mixing with the least Q = Σ (residual / sigma)², the best of random starts."""
    weights, fits = sigma**-2.0, []
    for rng in map(np.random.default_rng, range(starts)):
        sources = rng.random((len(data), rank))
        mixing = rng.random((data.shape[1], rank)) * np.abs(data).mean(axis=0)[:, None] / rank
        residual = data - sources @ mixing.T
        for k in np.tile(np.arange(rank), iterations):
            residual += np.outer(sources[:, k], mixing[:, k])
            pull = weights * residual
            sources[:, k] = (pull @ mixing[:, k] / (weights @ mixing[:, k] ** 2)).clip(min=1e-12)
            mixing[:, k] = (sources[:, k] @ pull / (sources[:, k] ** 2 @ weights)).clip(min=1e-12)
            residual -= np.outer(sources[:, k], mixing[:, k])
        fits.append((np.sum(weights * residual**2), sources, mixing))
    return min(fits, key=lambda fit: fit[0])[1:]


def _nonnegative_rows(rows, gram, target, sweeps):
    for k in np.tile(np.arange(len(rows)), sweeps):
        rows[k] = (rows[k] + (target[k] - gram[k] @ rows) / gram[k, k]).clip(min=0)


def _onto_simplex(point):
    levels = (np.sort(point)[::-1].cumsum() - 1) / np.arange(1, len(point) + 1)
    return (point - levels.max()).clip(min=0)


def _extreme_rows(points, rng):
    rows, corners = [], np.eye(points.shape[1])[:, -1:]
    for _ in range(points.shape[1]):
        direction = rng.standard_normal(points.shape[1])
        direction -= corners @ np.linalg.lstsq(corners, direction)[0]
        rows.append(np.abs(points @ direction).argmax())
        corners = points[rows].T
    return rows


PEERS = {
    "pyMCR": pymcr,
    "NMF": sklearn_nmf,
    "Min-vol NMF": min_vol_nmf,
    "VCA": vca,
    "N-FINDR": n_findr,
}
