"""Det-Max with a penalty whose weight is chosen from the data.

The best of many starts are followed on all samples as the penalty stiffens, until the samples
stick out about as far as noise would push them. Without noise that is the exact solution.
"""

from dataclasses import dataclass
from math import log

import numpy as np
import torch
from torch import Tensor

from pmfviz.arrays import Indices
from pmfviz.factorization.detmax.hopping import hop
from pmfviz.factorization.detmax.penalties import Cloud, penalty_for
from pmfviz.factorization.detmax.search import Candidates, Searcher
from pmfviz.factorization.detmax.softness import (
    Stage,
    noise_depth,
    where_depth_stalls,
    where_edge_blurs,
    where_noise_is_met,
)
from pmfviz.factorization.detmax.starts import Starts
from pmfviz.factorization.prepare.bounds import OwnBounds
from pmfviz.factorization.prepare.subspace import Subspace
from pmfviz.geometry.named import NamedPolytope
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress
from pmfviz.scattering.check import check_scattering

_SOFTEST = 15.0  # any softer, and the polytope shrinks into the cloud
_STIFFEST = 1e14
_SEARCH_SCHEDULE = (20.0, 200.0)
_HOPPING = 50.0
_EXACT = 1e-8  # the depth at which the constraints count as met
_MOST_STEPS = 150  # at one penalty weight
_TOUCHING = 1e-5
_SURVEY = 20_000  # samples that stand for a larger set while the penalty is soft


@dataclass(frozen=True, eq=False)
class Solution:
    stage: Stage
    starts_agree: bool | None
    contacts: int  # of samples with facets, if more than chance can bring about; else 0
    noise: float | None
    steps: int
    iterates: list[Tensor]


class DetMax:
    """One run. Matrices map whitened samples, and a 1 if they are centred, to local coordinates."""

    def __init__(
        self,
        subspace: Subspace,
        polytope: Polytope,
        rng: np.random.Generator,
        progress: Progress | None,
    ) -> None:
        self.subspace, self.polytope, affine = subspace, polytope, subspace.centred
        # Where noise can be measured, it tells an exact fit from one that rests on these.
        self.bounds = OwnBounds(subspace.prepared) if subspace.noise is None else None
        self.dim = polytope.affine_dim
        # With few symmetries, few starts land in the right basin.
        self.symmetric = isinstance(polytope, NamedPolytope)
        origin = np.zeros(self.dim) if affine else polytope.frame.origin @ polytope.frame.dual
        samples, self.origin = subspace.samples(), origin
        mean = samples.mean(dim=1).cpu().numpy()
        self.searcher = Searcher(Starts(polytope, mean, origin, affine, rng), progress)
        if affine:
            samples = torch.nn.functional.pad(samples, (0, 0, 0, 1), value=1.0)
        self.cloud = Cloud(penalty_for(polytope, samples.new_tensor(origin)), samples)
        large = self.cloud.total > 1.5 * _SURVEY
        self.survey = self.cloud.subset(self._first(_SURVEY)) if large else self.cloud
        self.unknowns = self.dim * len(samples)
        self.reach = samples.square().sum(dim=0)

    def solve(self, guess: Tensor | None, rounds: int, exactly: bool = False) -> Solution:
        """`guess` takes the place of one random start. `exactly` allows for no noise."""
        candidates, penalty_weight, thorough = self._search(guess, rounds)
        path = self._stiffen(candidates, penalty_weight)
        stage, noise, contacts = path[-1], self.subspace.noise, 0
        if stage.depth <= _EXACT:
            stage = self._challenge(stage)
            contacts = self._exact_contacts(stage.fit.unmixing)
        if not (contacts or exactly or self.subspace.noise_free):
            soft, blurred = self._choose(path)
            stage = stage if soft is path[-1] else soft
            if blurred:
                noise = max(noise or 0.0, stage.depth / self._noise_gain(stage.fit.unmixing))
        (name,), searcher = stage.fit.names, self.searcher
        iterates = [*searcher.iterates(name), stage.fit.unmixing[0]]
        # Among a crowd of minima, two starts also meet in a wrong one.
        agree = searcher.repeats[name] > 1 and (thorough or contacts > 0)
        return Solution(stage, agree, contacts, noise, searcher.steps, iterates)

    def resume(self, unmixing: Tensor, penalty_weight: float) -> Solution:
        """Go on from an earlier answer, at this weight."""
        start = self.searcher.named(unmixing[None])
        stage, _ = self._settle(self.cloud, start, penalty_weight)
        iterates = [stage.fit.unmixing[0]]
        return Solution(stage, None, 0, self.subspace.noise, self.searcher.steps, iterates)

    def _first(self, count: int) -> Tensor:
        """The samples come in a random order, so these are a fair draw."""
        return torch.arange(count, device=self.cloud.samples.device)

    def _few(self, size: int) -> Cloud:
        """The outermost samples carry the shape; as many random ones keep the picture whole."""
        if self.cloud.total <= 2 * size:
            return self.cloud
        outer = self.reach.topk(size, sorted=False).indices
        return self.cloud.subset(torch.cat([outer, self._first(size)]))

    def _search(self, guess: Tensor | None, rounds: int) -> tuple[Candidates, float, bool]:
        """The best minima, their penalty weight, and whether a better one is unlikely."""
        few = self._few(max(200, 5 * self.unknowns))
        starts = self.searcher.draw(6 if self.symmetric else 24, few.samples)
        if guess is not None:
            starts.unmixing[0] = guess
        soft, stiff = _SEARCH_SCHEDULE
        # Under heavy noise, the stiffer search would already chase it.
        if self._noise(starts.unmixing) > 0.05:
            stiff = soft
        thorough = True
        if not self.symmetric:
            fewer = self._few(max(60, 2 * self.unknowns))
            starts, thorough = hop(self.searcher, fewer, starts, min(stiff, _HOPPING), rounds)
        more = rounds if self.symmetric else 1
        found, _ = self.searcher.best_minima(few, starts, (soft, stiff), 2, more)
        self.searcher.done = 0.4
        return found, stiff, thorough

    def _challenge(self, stage: Stage) -> Stage:
        """Look for a better exact solution, in a basin that a soft penalty smooths away.

        That happens where a rival is nearly as good: in low dimensions, or by a near symmetry.
        """
        if self.symmetric and self.dim > 3:
            return stage
        size = min(self.cloud.total, 15 * self.unknowns)
        ranks = (self.cloud.depth(stage.fit.unmixing)[0], self.reach)
        outer = torch.cat([rank.topk(size, sorted=False).indices for rank in ranks]).unique()
        few = self.cloud.subset(outer, total=self.unknowns)
        starts = self.searcher.draw(12 if self.symmetric else 24, few.samples)
        rivals, values = self.searcher.best_minima(few, starts, (100.0, 1e4), wanted=1, rounds=1)
        if values[0] > -stage.log_det - 2e-3:
            return stage
        rival = self._stiffen(rivals, 1e3 * self.cloud.total / self.unknowns)[-1]
        return rival if rival.depth <= _EXACT and rival.log_det > stage.log_det + 1e-6 else stage

    def _stiffen(self, candidates: Candidates, penalty_weight: float) -> list[Stage]:
        """Raise the penalty weight until the violations are as shallow as the noise, or gone."""
        path: list[Stage] = []
        # Reading the noise off the path takes closer stages.
        growth = stride = 5.0 if self.subspace.noise is None else 12.0
        while True:
            cloud = self.survey if penalty_weight < 3000 else self.cloud
            before = self.searcher.steps
            stage, candidates = self._settle(cloud, candidates, penalty_weight, fresh=not path)
            if not stage.converged and path and path[-1].converged and path[-1].depth < 1e-3:
                # So few samples still touch that Newton's method crawls, for no gain in accuracy.
                return path
            path.append(stage)
            # Counts and pixels are never exact, so nothing lies past their blurred edge.
            if self.bounds and self.bounds.stepped and self._blurred(path):
                return path
            goal = max(stage.noise_depth, _EXACT)
            if stage.depth <= max(1.1 * stage.noise_depth, _EXACT) or penalty_weight >= _STIFFEST:
                return path
            done = 0.4 + 0.6 * log(min(stage.depth, 1)) / log(min(goal, 0.5))
            self.searcher.done = min(1.0, max(self.searcher.done, done))
            # Long strides are safe once the same samples stay on the facets.
            settled = len(path) > 1 and stage.share > 0.7 * path[-2].share
            quick = self.searcher.steps - before <= 3
            growth = min(1e4, growth**2) if settled and quick else stride
            penalty_weight *= max(2.0, min(growth, (stage.depth / goal) ** 2.5))

    def _blurred(self, path: list[Stage]) -> tuple[Stage, float] | None:
        if self.subspace.prepared.noise is not None:
            return None
        if self.bounds is None or not self.bounds.stepped:
            return where_depth_stalls(path, self.unknowns, self.subspace.noise is None)
        blurred = where_edge_blurs(path, self.unknowns)
        if blurred is None and path[-1].depth <= _EXACT:
            # The data's own bounds can cut the noise off so early that no blur shows.
            held = self.bounds.hold(self.subspace.rows[self._touching(path[-1].fit.unmixing)])
            return (path[0], path[0].penalty_weight) if held.mean() > 0.5 else None
        return blurred

    def _choose(self, path: list[Stage]) -> tuple[Stage, bool]:
        """The fit on all samples at the right softness, and whether the cloud's edge set it."""
        while True:
            first, blurred = path[0], self._blurred(path)
            at_first = blurred is not None and blurred[1] <= first.penalty_weight
            too_stiff = at_first or first.depth < 0.9 * first.noise_depth
            if not too_stiff or first.penalty_weight <= _SOFTEST:
                break
            softer = max(_SOFTEST, first.penalty_weight / 4)
            path = [self._settle(self.survey, first.fit, softer)[0], *path]
        stage, weight = where_noise_is_met(path)
        by_edge = blurred is not None and blurred[1] <= weight
        if blurred is not None and by_edge:
            stage, weight = blurred
        if weight != stage.penalty_weight or stage.samples < self.cloud.total:
            stage = self._settle(self.cloud, stage.fit, weight)[0]
        return stage, by_edge

    def _settle(
        self, cloud: Cloud, start: Candidates, penalty_weight: float, fresh: bool = False
    ) -> tuple[Stage, Candidates]:
        """Minimise at one weight. Gives the best, and the candidates that may yet overtake it.

        Only samples near the boundary take part; the rest are checked afterwards. `fresh`
        candidates come from a subsample, and do not yet tell which samples those are.
        """
        depth = cloud.depth(start.unmixing).amax(dim=0)
        needed = int(1.5 * (depth > 0).sum()) + 8 * self.unknowns
        near = torch.ones_like(depth, dtype=torch.bool)
        if needed < 0.6 * cloud.total and not (fresh and penalty_weight <= _SEARCH_SCHEDULE[-1]):
            near = depth >= depth.kthvalue(cloud.total - needed).values
        tolerance = min(3e-4, 3e-2 / penalty_weight**0.5)
        while True:
            working = cloud if bool(near.all()) else cloud.subset(near, cloud.total)
            found = self.searcher.minimise(working, start, penalty_weight, tolerance, _MOST_STEPS)
            ended = Candidates(found.unmixing, start.names)
            depths = cloud.depth(found.unmixing)
            missed = (depths.amax(dim=0) > 0) & ~near
            if not bool(missed.any()):
                break
            near |= missed
            start = ended if int(missed.sum()) < self.unknowns else start
        values = found.value.nan_to_num(torch.inf).tolist()
        best, *others = sorted(range(len(values)), key=values.__getitem__)
        penalty = float(found.violation.squares[best]) * penalty_weight / cloud.total / 2
        close = [
            index for index in others if 10 * tolerance < values[index] - values[best] < penalty
        ]
        outside = int((depths[best] > 0).sum())
        stage = Stage(
            fit=ended[[best]],
            penalty_weight=penalty_weight,
            log_det=penalty - values[best],
            depth=float(depths[best].relu().norm()) / max(1, outside) ** 0.5,
            outside=outside,
            samples=cloud.total,
            noise_depth=noise_depth(self._noise(found.unmixing[[best]]), outside / cloud.total),
            converged=bool(found.converged[best]),
        )
        return stage, ended[[best, *close]]

    def _noise_gain(self, unmixing: Tensor) -> float:
        """The noise of an unmixed coordinate, for unit noise in the data."""
        spread = self.subspace.spread
        gain = (unmixing[0, :, : self.dim] * (spread[0] / spread)).norm() / spread[0]
        return float(gain) / self.dim**0.5

    def _noise(self, unmixing: Tensor) -> float:
        """The noise of an unmixed coordinate, as far as the singular values show any."""
        if self.subspace.noise is None or self.subspace.noise_free:
            return 0.0
        return self.subspace.noise * self._noise_gain(unmixing)

    def _touching(self, unmixing: Tensor) -> Indices:
        """The distinct samples on the boundary."""
        touching = (self.cloud.depth(unmixing)[0] > -_TOUCHING).nonzero()[:, 0].cpu().numpy()
        return touching[self.subspace.prepared.distinct[self.subspace.rows[touching]]]

    def _exact_contacts(self, unmixing: Tensor) -> int:
        """Noise leaves at most one contact for each unknown, and hardly ever only vertices."""
        touching = self._touching(unmixing)
        if self.bounds and (held := self.bounds.hold(self.subspace.rows[touching])).any():
            # Sources that each have a feature to themselves lie there too, but are scattered.
            touching = touching if self._scattered(unmixing) else touching[~held]
        points = self.cloud.samples[:, touching[: 20 * self.unknowns]]
        contacts = self.cloud.penalty.contacts(unmixing, points, _TOUCHING)
        only_vertices = contacts >= self.dim * points.shape[1] and points.shape[1] >= self.dim
        return contacts if contacts > self.unknowns or only_vertices else 0

    def _scattered(self, unmixing: Tensor) -> bool:
        if self.bounds is None or self.bounds.stepped:
            return False
        local = (unmixing[0] @ self.cloud.samples).T.cpu().numpy() - self.origin
        sources = self.polytope.frame.to_world(local)
        found = check_scattering(
            sources, self.polytope, tol=_TOUCHING, progress=lambda _: self.searcher.tick()
        )
        return found.ss1 != "fails"
