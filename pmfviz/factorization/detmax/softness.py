"""How stiff the penalty should be: just stiff enough that only noise sticks out."""

from dataclasses import dataclass
from itertools import pairwise
from math import log

from pmfviz.factorization.detmax.search import Candidates

# How fast violations get shallower with the weight, as an exponent. It is 1 for samples piled on
# the facets, 1/2 for a sharp edge and about 1/3 for one that thins out. Noise drives it to 0.
_SATURATED = 0.22
_THINNING = 0.4
# A weight ρ presumes the noise 1/√ρ. In those units a sharp, even edge sticks out by √(2/3), and
# a pile on the facets by less. From here on, what sticks out is taken for noise.
BLURRED = 1.1


@dataclass(frozen=True, eq=False)
class Stage:
    """The best fit at one penalty weight. Depths are in the polytope's local units."""

    fit: Candidates  # just one
    penalty_weight: float
    log_det: float
    depth: float  # root mean square, of the samples that are outside
    outside: int
    samples: int
    noise_depth: float  # what the noise in the singular values would give; 0 if they show none
    converged: bool

    @property
    def share(self) -> float:
        return self.outside / self.samples

    @property
    def blur(self) -> float:
        """The depth, over the noise that the weight presumes."""
        return self.depth * self.penalty_weight**0.5


def noise_depth(noise: float, share: float) -> float:
    """The depth at which to stop, when `share` of the samples are outside.

    Gaussian noise on an even edge gives √(2/3) σ. On samples piled up at the facets it gives σ,
    and such a pile marks its facet so well that a softer fit averages more and loses nothing.
    """
    return noise * ((2 / 3) ** 0.5 + share / 2)


def where_noise_is_met(path: list[Stage]) -> tuple[Stage, float]:
    """The first stage as shallow as the noise, and the weight before it at which they meet."""
    for soft, stiff in pairwise([path[0], *path]):
        if stiff.depth < 0.9 * stiff.noise_depth:
            above = max(0.0, log(soft.depth / soft.noise_depth + 1e-9))
            share = above / (above - log(stiff.depth / stiff.noise_depth + 1e-9))
            return stiff, soft.penalty_weight * (
                stiff.penalty_weight / soft.penalty_weight
            ) ** share
    return path[-1], path[-1].penalty_weight


def where_edge_blurs(path: list[Stage], unknowns: int) -> tuple[Stage, float] | None:
    """Like `where_noise_is_met`, for data that surely has noise, of which only its edge tells."""
    for soft, stiff in pairwise([path[0], *path]):
        if stiff.outside < 2 * unknowns:
            break
        if stiff.blur > BLURRED:
            share = (BLURRED - soft.blur) / (stiff.blur - soft.blur) if soft is not stiff else 0
            ratio = stiff.penalty_weight / soft.penalty_weight
            return soft, soft.penalty_weight * ratio**share
    return None


def where_depth_stalls(
    path: list[Stage], unknowns: int, noise_unknown: bool
) -> tuple[Stage, float] | None:
    """The stage at which stiffening began to chase noise; None if the edge stayed sharp."""
    last = None
    for soft, stiff in pairwise(path):
        if stiff.outside < 2 * unknowns or not (soft.depth and stiff.depth):
            break
        decay = log(soft.depth / stiff.depth) / log(stiff.penalty_weight / soft.penalty_weight)
        # It takes stronger evidence to overrule the singular values.
        if decay < (_SATURATED if noise_unknown else _SATURATED / 2):
            return soft, soft.penalty_weight
        last = (stiff, stiff.penalty_weight) if decay < _THINNING else None
    # An edge that thins out may be noise; with no other evidence, keep some samples outside.
    return last if noise_unknown else None
