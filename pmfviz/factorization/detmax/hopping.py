"""Find the right basin in a polytope with few symmetries, where few random starts land in it.

A wrong minimum has usually matched part of the shape. Mirroring it keeps more of that match than a
new start would, so most starts are mirror images of the best minima so far.
"""

from dataclasses import dataclass

import numpy as np

from pmfviz.arrays import Array
from pmfviz.factorization.detmax.penalties import Cloud
from pmfviz.factorization.detmax.search import Candidates, Searcher

_TOLERANCE = 1e-3
_MOST_STEPS = 20
_PARENTS = 6
_CLEAR_LEAD = 0.3  # in log det; the true minimum stands out, and wrong ones come in crowds


@dataclass(eq=False)
class _Basin:
    """Known by how deep each sample lies, which no symmetry of the polytope changes."""

    value: float
    converged: bool
    depths: Array
    members: list[Candidates]  # one start each, the best first


def hop(
    searcher: Searcher, cloud: Cloud, first: Candidates, penalty_weight: float, rounds: int
) -> tuple[Candidates, bool]:
    """A few starts from each of the best basins, and whether a better basin is unlikely.

    The search ends when the best has stood for `rounds` batches if many starts end there; for
    half as many if it stands out; and otherwise for four times as many.
    """
    basins: list[_Basin] = []
    batch, size, stood, alike = first, len(first.names), 0, 0.0
    for _ in range(10 * rounds):
        best = basins[0].value if basins else np.inf
        found = searcher.minimise(cloud, batch, penalty_weight, _TOLERANCE, _MOST_STEPS)
        ended = Candidates(found.unmixing, batch.names)
        depths = cloud.depth(found.unmixing).nan_to_num().cpu().numpy()
        # Two ends count as one if they are far closer than ends usually are.
        alike = alike or max(1e-4, 0.25 * float(depths.var(axis=0).mean()))
        for index, value in enumerate(found.value.nan_to_num(1e300).tolist()):
            end = _Basin(value, bool(found.converged[index]), depths[index], [ended[[index]]])
            _file(basins, end, alike)
        stood = 0 if basins[0].value < best - 10 * _TOLERANCE else stood + 1
        # A start that has not converged may be on its way to the best basin.
        rival = next((basin.value for basin in basins[1:] if basin.converged), np.inf)
        clear = rival - basins[0].value > _CLEAR_LEAD and len(basins[0].members) > 2
        common = 8 * len(basins[0].members) > sum(len(basin.members) for basin in basins)
        if stood >= rounds * (0.5 if clear else 1 if common else 4):
            break
        parents, fresh = [basin.members[0] for basin in basins[:_PARENTS]], size // 4
        children = Candidates.join([parents[i % len(parents)] for i in range(size - fresh)])
        batch = Candidates.join([searcher.mirror(children), searcher.draw(fresh, cloud.samples)])
    near = [basin for basin in basins[:_PARENTS] if basin.value < basins[0].value + _CLEAR_LEAD]
    kept = [member for basin in near for member in basin.members[: 12 // len(near)]]
    return Candidates.join(kept), clear or common


def _file(basins: list[_Basin], new: _Basin, alike: float) -> None:
    """Merge it into its like, or add it. The best stays first."""
    known = np.reshape([basin.depths for basin in basins], (-1, len(new.depths)))
    apart = np.square(known - new.depths).mean(axis=1)
    if apart.min(initial=np.inf) < alike:
        old = basins.pop(apart.argmin())
        new, other = (new, old) if new.value < old.value else (old, new)
        new.members += other.members
    basins.append(new)
    basins.sort(key=lambda basin: basin.value)
