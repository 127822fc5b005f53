"""Minimise -log|det W| + (stiffness / 2N) Σ dist²(W z, P) for a batch of starts at once.

W has only r² entries and the penalty is piecewise quadratic, so Newton's method needs a few steps
however stiff the penalty is. With an offset W has one more column, which the determinant ignores.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from pmfviz.factorization.penalties import Cloud, Violation


class Minimum(NamedTuple):
    unmixing: Tensor
    value: Tensor
    violation: Violation
    converged: Tensor
    steps: int


def minimise(
    cloud: Cloud,
    unmixing: Tensor,
    stiffness: float,
    tolerance: float,
    most_steps: int,
    history: list[Tensor] | None = None,
) -> Minimum:
    """Stop when no start can gain `tolerance` more."""
    dim, weight = unmixing.shape[1], stiffness / cloud.total

    def objective(matrices: Tensor, found: Violation) -> Tensor:
        return weight / 2 * found.squares - torch.linalg.slogdet(matrices[:, :, :dim]).logabsdet

    violation = cloud.measure(unmixing)
    value = objective(unmixing, violation)
    direction, slope, length = _newton_direction(unmixing, violation, weight)
    steps = 0
    while steps < most_steps and bool((slope > tolerance).any()):
        steps += 1
        trial = unmixing + length[:, None, None] * direction
        found = cloud.measure(trial)
        trial_value = objective(trial, found)
        better = trial_value <= value - 1e-4 * length * slope
        improved = int(better.sum())
        if improved < len(better):
            shorter = _retreat(direction, length, slope, violation, found, weight)
        if improved == len(better):
            unmixing, violation, value = trial, found, trial_value
            direction, slope, length = _newton_direction(unmixing, violation, weight)
        elif improved:
            unmixing, value = _pick(better, trial, unmixing), _pick(better, trial_value, value)
            violation = Violation(
                *(_pick(better, *pair) for pair in zip(found, violation, strict=True))
            )
            direction, slope, length = _newton_direction(unmixing, violation, weight)
            length = _pick(better, length, shorter)
        else:
            length = shorter
        if history is not None and improved:
            history.append(unmixing)
    return Minimum(unmixing, value, violation, slope <= tolerance, steps)


def _retreat(
    direction: Tensor,
    length: Tensor,
    slope: Tensor,
    start: Violation,
    end: Violation,
    weight: float,
) -> Tensor:
    """A shorter step, by Newton's method along the line from its far end.

    Coming from that side it stops just past the facet that was hit, so the next step knows of it.
    """
    rise = weight * ((end.gradient - start.gradient) * direction).sum(dim=(1, 2)) - slope
    bend = end.hessian * direction[:, :, None, :, None] * direction[:, None, :, None, :]
    back = rise / (weight * bend.sum(dim=(1, 2, 3, 4)) * length)
    return length * torch.where(back > 0.02, 1 - back, 0.5).clip(min=1e-6)


def _pick(which: Tensor, new: Tensor, old: Tensor) -> Tensor:
    return torch.where(which.view(-1, *[1] * (new.ndim - 1)), new, old)


def _newton_direction(
    unmixing: Tensor, violation: Violation, weight: float
) -> tuple[Tensor, Tensor, Tensor]:
    """A direction of descent, the slope along it, and a safe length for the first try."""
    batch, dim, size = unmixing.shape
    inverse = torch.linalg.inv_ex(unmixing[:, :, :dim]).inverse.mT
    if size > dim:
        inverse = torch.nn.functional.pad(inverse, (0, 1))
    gradient = (weight * violation.gradient - inverse).reshape(batch, -1, 1)
    hessian = weight * violation.hessian + inverse[:, None, :, :, None] * inverse[:, :, None, None]
    hessian = hessian.transpose(2, 3).reshape(batch, dim * size, dim * size)
    hessian.diagonal(dim1=1, dim2=2).add_(1e-9)
    factor, failed = torch.linalg.cholesky_ex(hessian)
    if bool(failed.any()):
        # -log det curves down along rotations, by at most this metric: add as little as will do.
        metric = inverse.mT @ inverse
        if size > dim:
            metric[:, dim, dim] = 1
        eye = torch.eye(dim, dtype=unmixing.dtype, device=unmixing.device)
        metric = (eye[:, None, :, None] * metric[:, None, :, None]).reshape(hessian.shape)
        for damping in (0.3, 1.1):
            hessian = hessian + (damping * failed.sign())[:, None, None] * metric
            factor, failed = torch.linalg.cholesky_ex(hessian)
            if not bool(failed.any()):
                break
    direction = torch.cholesky_solve(-gradient, factor)
    slope = -(direction * gradient).sum(dim=(1, 2))
    direction = direction.view(batch, dim, size)
    change = torch.linalg.vector_norm(direction @ inverse.mT, dim=(1, 2))
    return direction, slope, (0.4 * dim**0.5 / change).clip(max=1)
