"""The figures of a stage. Workers build those of large scenes, and have no use for Streamlit."""

from dataclasses import dataclass

from pmfviz.arrays import Array, is_nonnegative
from pmfviz.figures.cone import cone_figures
from pmfviz.figures.domains import Domains, domains
from pmfviz.figures.traces import POLYTOPE, Figure, dots
from pmfviz.figures.view import View
from pmfviz.geometry.polytope import Polytope
from pmfviz.progress import Progress
from pmfviz.scattering.nmf import NMFReport, check_nmf
from pmfviz.scattering.report import ScatteringReport


@dataclass(frozen=True)
class Staging:
    """What stands beside the sample domain. `only` names its objects, if it is not to show all."""

    polar: bool = True
    cone: bool = False  # in the polar's place, if the samples have one
    only: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Picture:
    polytope: Polytope
    report: ScatteringReport
    nmf: NMFReport | None
    figures: list[Figure]
    domains: Domains | None = None  # if both are among the figures


def has_cone(samples: Array) -> bool:
    return samples.shape[1] > 1 and is_nonnegative(samples) and bool(samples.any())


def picture(
    samples: Array,
    view: View,
    report: ScatteringReport,
    staging: Staging,
    grips: Array | None = None,
    progress: Progress | None = None,
) -> Picture:
    """`grips` are the points by which the polytope's corners are dragged."""
    shape, only = view.polytope, staging.only
    both = domains(samples, view, None if only else report)
    traces = [trace for trace in both.sample["data"] if not only or trace["name"] in only]
    if grips is not None:
        traces.append(dots(grips, "grips", POLYTOPE, 9, symbol="square") | {"showlegend": False})
    sample = both.sample | {"data": traces}
    if staging.cone and has_cone(samples):
        nmf = check_nmf(samples, progress=progress)
        cut, *cone = cone_figures(nmf)
        # In the simplex, the sample domain is the cut.
        figures = [sample, *cone] if shape.name == "simplex" else [sample, *cone, cut]
        return Picture(shape, report, nmf, figures)
    if staging.polar:
        return Picture(shape, report, None, [sample, both.polar], both)
    return Picture(shape, report, None, [sample])
