"""What is mixed and compared. This runs in workers, which have no use for Streamlit."""

from dataclasses import dataclass

import pmfviz as pv
from pmfviz.arrays import Array
from pmfviz.baselines.outcomes import Outcome
from pmfviz.figures.comparison import error_figure, score_figure
from pmfviz.figures.traces import Figure
from pmfviz.io.scenes import Scene
from pmfviz.progress import Progress
from pmfviz.simulation.mixing import Mixture, mix
from pmfviz.ui.explore.captions import describe

CASES = {
    "Correlated sources": Scene("antisparse", 2, sampler="correlated", n=3000, correlation=0.7),
    "Independent sources": Scene("antisparse", 2, sampler="uniform", n=3000),
    "No pure samples": Scene("simplex", 3, sampler="inflated", n=1000, inflation=1.3),
    "Far from the facets": Scene("sparse", 3, sampler="inflated", n=1000, inflation=0.9),
}


@dataclass(frozen=True)
class MixingChoice:
    """The mixture has `spare` channels beyond the rank, so that a choice suits any polytope."""

    spare: int = 0
    snr: float | None = None
    condition: float = 3
    seed: int = 0
    nonnegative: bool = False

    def apply(self, sources: Array) -> Mixture:
        return mix(
            sources,
            sources.shape[1] + self.spare,
            snr=self.snr,
            condition=self.condition,
            nonnegative=self.nonnegative,
            seed=self.seed,
        )

    def describe(self, rank: int) -> str:
        """For the main area, since a lecturer's audience does not see the sidebar."""
        noise = "no noise" if self.snr is None else f"noise at an SNR of {self.snr:g} dB"
        kind = "nonnegative mixtures" if self.nonnegative else "mixtures"
        return f"{rank + self.spare} {kind}, condition number {self.condition:,}, {noise}"


@dataclass(frozen=True)
class Contest:
    """All that a comparison depends on."""

    scene: Scene
    mixing: MixingChoice
    iterations: int

    def describe(self) -> str:
        mixing = self.mixing.describe(self.scene.polytope.dim)
        return f"{describe(self.scene)}; {mixing}; {self.iterations:,} published iterations."

    def run(self, progress: Progress) -> tuple[list[Outcome], list[Figure]]:
        """Every outcome, and the figures of those that have a score."""
        shape, mixture = self.scene.polytope, self.mixing.apply(self.scene.samples)
        outcomes = list(pv.compare(mixture, shape, iterations=self.iterations, progress=progress))
        scored = [each for each in outcomes if each.sir is not None]
        if not scored:
            return outcomes, []
        return outcomes, [score_figure(scored), error_figure(mixture, shape, scored)]
