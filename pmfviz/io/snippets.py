"""The Python that reproduces a scene."""

from pmfviz.arrays import is_nonnegative
from pmfviz.geometry.named import NAMES
from pmfviz.io.scenes import Rows, Scene

_LONGEST_LISTING = 400  # rows


def scene_code(scene: Scene) -> str:
    """Users' text and numbers enter only as literals."""
    lines = ["import pmfviz as pv", ""]
    if max(len(scene.rows), len(scene.points or ())) > _LONGEST_LISTING:
        lines += ['scene = pv.Scene.read("scene.json")  # save it from the app first']
        lines += ["P, S = scene.polytope, scene.samples"]
    else:
        lines += [f"P = {_polytope_code(scene)}", f"S = {_samples_code(scene)}"]
    axes = f", axes={scene.axes!r}" if scene.polytope.affine_dim > 3 else ""
    lines += [
        "report = pv.check_scattering(S, P)",
        "print(pv.guarantee(report, P))  # it also takes the polytope's shape into account",
        "print(report)",
    ]
    if scene.cone and is_nonnegative(scene.samples):
        lines += ["nmf = pv.check_nmf(S)", "print(nmf.scattering, nmf.purity, nmf.separable)"]
    lines += [
        f"sample_domain, polar_domain = pv.plot_scattering(S, P, report{axes})",
        "sample_domain.show()",
        "polar_domain.show()",
    ]
    return "\n".join(lines) + "\n"


def _listing(rows: Rows) -> str:
    return "[\n" + "".join(f"    {list(row)!r},\n" for row in rows) + "]"


def _polytope_code(scene: Scene) -> str:
    if scene.shape in NAMES:
        return f"pv.polytope({scene.shape!r}, {scene.dim})"
    exact = ", exact=True" if scene.exact else ""
    if scene.shape == "inequalities":
        return f"pv.Polytope.parse({scene.text!r}{exact})"
    if scene.shape == "vertices":
        return f"pv.Polytope.from_vertices({_listing(scene.rows)}{exact})"
    normals, bounds = tuple(row[:-1] for row in scene.rows), [row[-1] for row in scene.rows]
    return f"pv.Polytope.from_halfspaces({_listing(normals)}, {bounds!r}{exact})"


def _samples_code(scene: Scene) -> str:
    if scene.points is not None:
        return _listing(scene.points)
    option = {
        "inflated": f", inflation={scene.inflation!r}",
        "correlated": f", correlation={scene.correlation!r}",
    }.get(scene.sampler, "")
    return f"pv.sample(P, {scene.count}, {scene.sampler!r}, seed={scene.seed}{option})"
