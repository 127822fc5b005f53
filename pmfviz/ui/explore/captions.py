"""A scene in a few words, for an audience that does not see the sidebar."""

from pmfviz.geometry.named import NAMES
from pmfviz.io.scenes import Scene


def describe(scene: Scene) -> str:
    kind = "edited" if scene.points is not None else scene.sampler
    amounts = {"inflated": scene.inflation, "correlated": scene.correlation}
    if kind in amounts:
        kind += f" ({amounts[kind]:g})"
    shape = scene.shape if scene.shape in NAMES else "your own polytope"
    return f"{len(scene.samples):,} {kind} samples in {shape}, r = {scene.polytope.dim}"
