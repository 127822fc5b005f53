"""Minimise -log|det W| + (ρ / 2N) Σ dist²(W z, P) for a batch of starts at once.

W has only r² entries and the penalty is piecewise quadratic, so Newton's method needs a few steps
however stiff the penalty is. With an offset W has one more column, which the determinant ignores.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from pmfviz.factorization.detmax.penalties import Cloud, Violation

_FORGETTING = 0.3


class Minimum(NamedTuple):
    unmixing: Tensor
    value: Tensor
    violation: Violation
    converged: Tensor
    steps: int


def minimise(
    cloud: Cloud,
    unmixing: Tensor,
    penalty_weight: float,
    tolerance: float,
    most_steps: int,
    history: list[Tensor],
    tick: Callable[[], None],
) -> Minimum:
    """Stop when no start can gain `tolerance` more. `tick` is called at each step."""
    dim, weight = unmixing.shape[1], penalty_weight / cloud.total

    def objective(matrices: Tensor, found: Violation) -> Tensor:
        return weight / 2 * found.squares - torch.linalg.slogdet(matrices[:, :, :dim]).logabsdet

    violation = cloud.measure(unmixing)
    value = objective(unmixing, violation)
    direction, slope, length = _newton_direction(
        unmixing, violation.gradient, violation.hessian, weight
    )
    converged, steps = slope <= tolerance, 0
    # Newton's model knows only the facets that samples are beyond. Those that a failed step ran
    # into stay in it for a while; without that it would meet them again one at a time.
    memory, caution = None, torch.ones_like(value)
    while steps < most_steps and not bool(converged.all()):
        tick()
        steps += 1
        trial = unmixing + length[:, None, None] * direction
        found = cloud.measure(trial)
        trial_value, expected = objective(trial, found), length * slope
        better = trial_value <= value - 1e-4 * expected
        if bool(better.all()):
            unmixing, violation, value = trial, found, trial_value
            memory, caution = None if memory is None else _FORGETTING * memory, caution.fill_(1)
        else:
            share = (expected / (trial_value - value + expected)).nan_to_num().clip(0, 1)
            met = pick(better, share.new_zeros(()), share.view(-1, 1, 1, 1, 1) * found.hessian)
            memory = met if memory is None else pick(better, _FORGETTING * memory, memory + met)
            caution = torch.where(better, 1, 0.7 * caution)
            unmixing, value = pick(better, trial, unmixing), pick(better, trial_value, value)
            violation = Violation(
                *(pick(better, *both) for both in zip(found, violation, strict=True))
            )
        hessian = violation.hessian if memory is None else violation.hessian + memory
        direction, slope, length = _newton_direction(unmixing, violation.gradient, hessian, weight)
        length, converged = length * caution, torch.where(better, slope <= tolerance, converged)
        if bool(better.any()):
            history.append(unmixing)
    return Minimum(unmixing, value, violation, converged, steps)


def pick(which: Tensor, new: Tensor, old: Tensor) -> Tensor:
    return torch.where(which.view(-1, *[1] * (old.ndim - 1)), new, old)


def _newton_direction(
    unmixing: Tensor, pull: Tensor, curvature: Tensor, weight: float
) -> tuple[Tensor, Tensor, Tensor]:
    """A direction of descent, the slope along it, and a safe length for the first try."""
    batch, dim, size = unmixing.shape
    inverse = torch.linalg.inv_ex(unmixing[:, :, :dim]).inverse.mT
    if size > dim:
        inverse = torch.nn.functional.pad(inverse, (0, 1))
    gradient = (weight * pull - inverse).reshape(batch, -1, 1)
    hessian = weight * curvature + inverse[:, None, :, :, None] * inverse[:, :, None, None]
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
