"""See and use Polytopic Matrix Factorization. Rows are samples in every array."""

from importlib import import_module
from typing import Any

# Names load on first use, so that the command line starts at once and torch only when needed.
_HOMES = {
    "errors": ["InputError"],
    "geometry.ellipsoid": ["Ellipsoid"],
    "geometry.gallery": ["GALLERY", "feature_polytope"],
    "geometry.named": ["polytope"],
    "geometry.polars": ["hull_polar"],
    "geometry.polytope": ["Polytope", "mvie"],
    "geometry.symmetry": ["Symmetry", "symmetry"],
    "scattering.check": ["check_scattering"],
    "scattering.guarantee": ["guarantee"],
    "scattering.mend": ["mend"],
    "scattering.nmf": ["check_nmf"],
    "scattering.report": ["ScatteringReport", "Verdict"],
    "scattering.samplers": ["sample", "samples_needed"],
    "factorization.fit": ["factorize"],
    "factorization.mixing": ["mix"],
    "factorization.nonnegative": ["nmf", "nndsvd", "nndsvd_tri", "tri_factorize"],
    "factorization.estimator": ["PMF"],
    "factorization.comparison": ["compare"],
    "factorization.result": ["Factorization"],
    "factorization.recovery": ["recovery_map"],
    "factorization.rival": ["find_rival"],
    "factorization.scores": ["sir", "spectral_angle"],
    "figures.notebook": ["plot_factorization", "plot_scattering"],
    "diagnosis.diagnose": ["diagnose"],
    "diagnosis.result": ["Diagnosis"],
    "io.scenes": ["Scene"],
    "io.polytope_files": ["read_polytope", "write_polytope"],
    "io.tables": ["Table", "read_table", "table_parts"],
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
