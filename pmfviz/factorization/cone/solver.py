"""Find the smallest cone that holds the samples up to their noise.

Several starts are tried on a few samples, and the best is followed on more and more of them.
"""

from dataclasses import dataclass, replace
from math import ceil, log10

import numpy as np
import torch
from torch import Tensor

from pmfviz.factorization.cone.objective import Objective, Terms
from pmfviz.factorization.detmax.newton import pick
from pmfviz.factorization.nearest import nearest, orthant
from pmfviz.progress import Progress, report

VOLUME_WEIGHT = 1.0  # as in a likelihood
BLUR = 12.0  # a segment of length L has the variance L² / 12
_SEARCH_NOISE = 0.03  # of the cloud's least width: the search takes the noise for at least this
_STARTS = 4
_HIGHEST_TURNED = 5  # rank
_SAME_VALUE = 0.02
_GROWTH = 12  # of the number of samples, from one stage to the next
_MOST_STEPS = 150
_PATIENCE = 25  # steps, after which Newton's method is taken to crawl
_FORGETTING = 0.3


@dataclass(frozen=True, eq=False)
class Cone:
    """`iterates` (T x r x r) have the corners as columns, in the scores' coordinates."""

    iterates: Tensor
    converged: bool
    steps: int
    starts_agree: bool | None


class ConeFit:
    """One run on `scores` (r x n, in units of the noise and in a random order).

    `axes` (r x M) maps scores to features, if the mixing is to be nonnegative.
    """

    def __init__(self, scores: Tensor, axes: Tensor | None, progress: Progress | None) -> None:
        rank, self.count = scores.shape
        mean = scores.mean(dim=1, keepdim=True)
        turn = torch.linalg.qr(mean, mode="complete").Q
        self.turn = turn * (turn[:, :1].T @ mean).sign()
        self.scores = self.turn.T @ scores
        self.axes = None if axes is None else self.turn.T @ axes
        self.moments = self.scores @ self.scores.T / self.count
        self.brightness = float(self.moments[0, 0])
        self.centre = self.moments[1:, :1] / self.brightness
        shape = self.moments[1:, 1:] / self.brightness - self.centre @ self.centre.T
        energy, directions = torch.linalg.eigh(shape)
        # Corners move in the coordinates in which the cloud is round.
        self.widths = directions * energy.clip(min=1e-30).sqrt()
        self.noise = float(energy[0].clip(min=1e-30) * self.brightness) ** -0.5
        self.unknowns, self.progress, self.done = rank * (rank - 1), progress, 0.0
        self.steps = 0
        self.trail: list[Tensor] = []

    def solve(self, rng: np.random.Generator, rounds: int, guess: Tensor | None = None) -> Cone:
        """`guess` (r x r) is one more start."""
        few, softer = max(300, 4 * self.unknowns), max(1.0, (_SEARCH_NOISE / self.noise) ** 2)
        scores = self._some(few)
        more = self._some(_GROWTH * few)
        purest = self._purest(more)
        starts = [purest] if guess is None else [purest, self._placed(guess)]
        ends: list[tuple[float, Tensor]] = []
        for _ in range(rounds):
            if len(purest) <= _HIGHEST_TURNED:
                starts += list(self._turned(purest, _STARTS - 1, rng, mirrored=not ends))
            else:
                # In many dimensions, a turned start takes too long to find its way.
                half = torch.as_tensor(rng.random(more.shape[1]) < 0.5, device=more.device)
                starts.append(self._purest(more[:, half] if half.sum() > 3 * len(more) else more))
            self.trail, batch = [], torch.stack(starts)
            _, values, _ = self._minimise(
                scores, batch, VOLUME_WEIGHT * softer, _SAME_VALUE / 10, 8 * len(scores)
            )
            paths = torch.stack(self.trail, dim=1)
            ends += zip((values / softer).nan_to_num(torch.inf).tolist(), paths, strict=True)
            ends.sort(key=lambda end: end[0])
            agree, starts = ends[1][0] - ends[0][0] < _SAME_VALUE, []
            if agree:
                break
        self.trail, self.done = list(ends[0][1][:, None]), 0.4
        return replace(self._follow(self.trail[-1], few, softer, VOLUME_WEIGHT), starts_agree=agree)

    def resume(self, corners: Tensor, volume_weight: float) -> Cone:
        """From an earlier answer, with the weight of the volume times `volume_weight`."""
        start = self._placed(corners)[None]
        return self._follow(start, self.count, 1.0, VOLUME_WEIGHT * volume_weight)

    def depth(self, corners: Tensor) -> float:
        """The root mean square distance from the cone, of the samples that are outside."""
        corners = self._placed(corners)
        inverse = torch.linalg.inv(corners)
        free = inverse @ self.scores
        misses = corners @ (free - nearest(free, inverse, orthant))
        return float(misses.norm()) / max(1, int((free.amin(dim=0) < 0).sum())) ** 0.5

    def _follow(self, corners: Tensor, few: int, softer: float, weight: float) -> Cone:
        """Take in all samples, then harden the edge to the true noise."""
        sizes = [few * _GROWTH**k for k in range(1, 9) if 3 * few * _GROWTH**k < self.count]
        stages = [(size, softer) for size in [*sizes, self.count]]
        hardenings = ceil(log10(softer) / 1.5)
        stages += [(self.count, softer ** (k / hardenings)) for k in range(hardenings)[::-1]]
        for size, soft in stages:
            corners, _, converged = self._minimise(
                self._some(size), corners, weight * soft, 1e-3 * min(0.1, self.noise * soft**0.5)
            )
            self.done += 0.6 / len(stages)
        iterates = self.turn @ torch.cat(self.trail)
        return Cone(iterates, bool(converged.all()), self.steps, None)

    def _some(self, size: int) -> Tensor:
        """About `size` samples that stand for all: bright ones more often, and weighted less."""
        if self.count <= 1.5 * size:
            return self.scores
        energy = self.scores.square().sum(dim=0)
        chances = (size / 2 * (energy / energy.sum() + 1 / self.count)).clip(max=1)
        drawn = (chances.cumsum(0).floor().diff(prepend=chances.new_zeros(1))).nonzero()[:, 0]
        return self.scores[:, drawn] * (len(drawn) / self.count / chances[drawn]).sqrt()

    def _placed(self, corners: Tensor) -> Tensor:
        corners = self.turn.T @ corners
        return corners / corners[0].abs().clip(min=1e-3 * corners.norm(dim=0) + 1e-300)

    def _purest(self, scores: Tensor) -> Tensor:
        """Successive projection among the brighter samples, on which noise tells least."""
        level = scores[0].quantile(0.3).clip(min=0.05 * self.brightness**0.5)
        points = scores[:, scores[0] >= level]
        points = points / points[0]
        rest, chosen = points.clone(), []
        rest[1:] = torch.linalg.solve(self.widths, points[1:] - self.centre)
        for _ in range(len(points)):
            lengths = rest.square().sum(dim=0)
            chosen.append(int(lengths.argmax()))
            pivot = rest[:, chosen[-1], None].clone()
            rest -= pivot @ (pivot.T @ rest) / lengths.max().clip(min=1e-300)
        return points[:, chosen]

    def _turned(
        self, corners: Tensor, count: int, rng: np.random.Generator, mirrored: bool
    ) -> Tensor:
        """The corners turned at random about the centre; first upside down, if `mirrored`."""
        dim = len(corners) - 1
        turns = np.linalg.qr(rng.standard_normal((count, dim, dim)))[0]
        if mirrored:
            turns[0] = -np.eye(dim)
        starts = corners.repeat(count, 1, 1)
        local = torch.linalg.solve(self.widths, corners[1:] - self.centre)
        starts[:, 1:] = self.centre + self.widths @ corners.new_tensor(turns) @ local
        return starts

    def _minimise(
        self,
        scores: Tensor,
        corners: Tensor,
        weight: float,
        tolerance: float,
        most_steps: int = _MOST_STEPS,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Newton's method in a trust region. Gives the corners, their values and which settled."""
        batch, rank, _ = corners.shape
        # To keep a profile nonnegative, the fit must leave the subspace. This is what that costs.
        costs = 1 / (corners * torch.linalg.solve(self.moments, corners)).sum(dim=1)
        objective = Objective(scores, weight, BLUR * weight / self.brightness, self.axes, costs)
        eye = torch.eye(rank, dtype=corners.dtype, device=corners.device)
        moves = torch.kron(torch.nn.functional.pad(self.widths, (0, 0, 1, 0)).contiguous(), eye)
        terms, radius = objective(corners), corners.new_ones(batch, 1, 1)
        # The model knows only the facets that samples are beyond. If it crawls, those that
        # a failed step ran into stay in it for a while, or it would meet them one at a time.
        memory = torch.zeros_like(terms.hessian)
        self.trail.append(corners)
        for step in range(most_steps):
            report(self.progress, self.done)
            hessian = moves.T @ (terms.hessian + memory).reshape(batch, rank**2, -1) @ moves
            curvature, axes = torch.linalg.eigh(hessian.nan_to_num(0, 0, 0))
            curvature = curvature.abs()[:, :, None] + 1e-9 * weight
            slope = (terms.gradient.flatten(1)[:, None] @ moves @ axes).mT
            shift = slope / (curvature + slope.abs() / radius)
            settled = ~((slope.square() / curvature).sum(dim=(1, 2)) > tolerance * weight)
            settled |= radius.flatten() < 1e-3 * self.noise
            if bool(settled.all()) or _two_agree(terms.value / weight, settled):
                break
            self.steps += 1
            trial = corners - (moves @ (axes @ shift)).view_as(corners)
            found = objective(trial)
            better = found.value < terms.value
            if step >= _PATIENCE:
                met = memory + _FORGETTING * found.hessian.nan_to_num(0, 0, 0)
                memory = pick(better, _FORGETTING * memory, met)
            shorter = shift.abs().amax(dim=1, keepdim=True) / 3
            radius = torch.where(better[:, None, None], (2 * radius).clip(max=2), shorter)
            corners = pick(better, trial, corners)
            terms = Terms(*(pick(better, *both) for both in zip(found, terms, strict=True)))
            self.trail.append(corners)
        return corners, terms.value, settled


def _two_agree(values: Tensor, settled: Tensor) -> bool:
    """Whether the best start has settled, and another has come as far."""
    best, *others = sorted(
        zip(values.nan_to_num(torch.inf).tolist(), settled.tolist(), strict=True)
    )
    return best[1] and bool(others) and others[0][0] - best[0] < _SAME_VALUE / 2
