"""The two iterations that Tatli and Erdogan published, with their settings.

Sources are r x N here, as in the paper.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

from pmfviz.geometry.polytope import Polytope

_WEAKEST = 60.0  # singular value
_FIRST_SPREAD = 0.3  # of each source


def projected_ascent(basis: Tensor, polytope: Polytope) -> Iterator[Tensor]:
    """Each iterate W of the sources W @ basis, where `basis` has orthonormal rows."""
    unmixing = torch.eye(len(basis), dtype=basis.dtype, device=basis.device)
    project = polytope.projector()
    for step in range(1, 2**62):
        ascent = torch.linalg.inv_ex(unmixing).inverse.T
        unmixing = unmixing.add(ascent, alpha=100 / step**0.5)
        unmixing = project(unmixing @ basis) @ basis.T
        yield unmixing


def alternating(basis: Tensor, singular_values: Tensor, polytope: Polytope) -> Iterator[Tensor]:
    """Minimise |Y - H S|² + λ log det(HᵀH + τI); gives each H⁻¹ as a map from `basis`.

    Y is the data in the coordinates of its top singular vectors, which H never leaves. λ suits
    one size of Y, and on weaker data H collapses, so Y is scaled to that size.
    """
    lipschitz, weight, ridge = 50, 25, 1e-10
    eye = torch.eye(len(basis), dtype=basis.dtype, device=basis.device)
    singular_values = singular_values * (_WEAKEST / singular_values[-1])
    data, size = singular_values[:, None] * basis, _FIRST_SPREAD * basis.shape[1] ** 0.5
    mixing, curvature = torch.diag(singular_values) / size, eye
    sources = ahead = size * basis
    momentum, project = 1.0, polytope.projector()
    while True:
        gram = mixing.T @ mixing
        stride = 1 / (lipschitz * torch.linalg.eigvalsh(gram.nan_to_num())[-1])
        moved = torch.addmm((eye - stride * gram) @ ahead, stride * mixing.T, data)
        sources, previous = project(moved), sources
        momentum, before = (1 + (1 + 4 * momentum**2) ** 0.5) / 2, momentum
        ahead = torch.lerp(sources, previous, (1 - before) / momentum)
        system = sources @ sources.T + weight * curvature
        mixing = torch.linalg.solve_ex(system, sources @ data.T).result.T
        curvature = torch.linalg.inv_ex(mixing.T @ mixing + ridge * eye).inverse
        yield torch.linalg.inv_ex(mixing).inverse * singular_values
