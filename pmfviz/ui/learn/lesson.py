"""The lesson's words."""

from dataclasses import dataclass

from pmfviz.ui.common.chrome import Line
from pmfviz.ui.learn import lesson_figures as figures
from pmfviz.ui.learn.plays import Dragging, Sliding


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    challenge: str
    answer: str
    play: Sliding | Dragging

    def challenge_line(self, solved: bool) -> Line:
        if solved:
            return Line.finding(True, "Solved.", self.answer)
        return Line.finding(None, "Your turn.", self.challenge)


STEPS = [
    Step(
        "Mixing",
        "Each sample of the **sources** S is a point in a square. All we get to see is Y = H S: "
        "the same cloud, turned and sheared by a matrix H that we do not know. The square went "
        "along and became a parallelogram. Find that outline, and you have found H.",
        "Find a mixing that nobody could undo.",
        "With parallel columns, H flattens the square and different sources give the same "
        "mixture. So H must have full column rank.",
        figures.mixing,
    ),
    Step(
        "Halfspaces and vertices",
        "Any **polytope** P can take the square's place. There are two ways to write one down: as "
        "the hull of its vertices, or as the points that obey a list of linear inequalities, one "
        "for each facet.",
        "Drag a vertex until four halfspaces are enough.",
        "A point inside the hull of the others is no vertex, and two facets become one.",
        figures.two_forms,
    ),
    Step(
        "The MVIE",
        "Exactly one ellipsoid in P has the greatest volume: the :orange[**MVIE**]. Fritz John "
        "showed how to tell it. Its :orange[**contacts**] with P can be given weights that balance "
        "it in every direction, so that it can neither slide nor swell.",
        "Drag the vertices until one facet no longer touches the ellipse.",
        "The other contacts hold the ellipse alone. That facet could move a little and nothing "
        "would change.",
        figures.john,
    ),
    Step(
        "SS.i: cover the ellipsoid",
        "**Det-Max** seeks the map of largest determinant that keeps the samples in P. If "
        ":blue[**their hull**] contains the :orange[**MVIE**], no map can spread them further: it "
        "would carry a larger ellipsoid into P, and there is none. That is the first condition.",
        "Make SS.i hold. Drag samples, or double-click to add one.",
        "The ellipse touches each facet, so each facet needs samples on it, on both sides of the "
        "contact. No sample has to reach a corner.",
        figures.first_condition,
    ),
    Step(
        "Polars",
        "The **polar** of a set turns each facet into a point: the nearer the facet is to the "
        "centre, the farther out the point. Small becomes large, so the hull's polar must fit "
        "*inside* the ellipsoid's. Point at a facet to see its twin.",
        "Make the polar of the hull unbounded.",
        "As a facet passes through the centre, its point runs off to infinity, and γ is 0.",
        figures.polars,
    ),
    Step(
        "SS.ii: no stray contacts",
        "SS.i rules out larger determinants, but not equal ones. These eight samples are (±1, ±t) "
        "and (±t, ±1). A turn keeps the determinant, so the cloud must be unable to turn within "
        "P. The second condition sees to that: the hull may touch the ellipse only where P does.",
        "Find the t at which SS.i holds and the turned cloud fits as well.",
        "The regular octagon touches the circle eight times. Turned by 45°, it fits with the same "
        "determinant, and each of its sources is a blend of both.",
        figures.second_condition,
    ),
    Step(
        "NMF is a special case",
        "Nonnegative samples fill a cone. Scale each to sum 1 and they lie in a simplex. NMF's "
        "condition asks their cone to contain a :orange[**round cone**], which cuts the simplex "
        "in just its MVIE. These samples are the orderings of (a, 1 − a, 0).",
        "Make both conditions hold with no sample on an axis.",
        "Above a = 2/3 the samples are scattered enough. Separability would ask for a = 1.",
        figures.cone,
    ),
    Step(
        "A polytope that fails",
        "Scattering pins the samples down only as far as P pins itself down. A square maps onto "
        "itself only by swaps and changes of sign, which leave the sources apart. These samples "
        "pass both conditions in a regular hexagon.",
        "Turn them so that they all fit again. 0° and 180° do not count.",
        "A turn by 60° keeps the hexagon and blends the sources. No samples can prevent that: "
        "this polytope is not identifiable.",
        figures.hexagon,
    ),
    Step(
        "Sufficient, not necessary",
        "Uniform samples never lie on a facet, so they never pass SS.i. A failed check takes the "
        "guarantee away, and no more than that. The margin γ says how near you are. SIR measures "
        "the result: each 20 dB is ten times less of the wrong source.",
        "Reach an SIR of 40 dB while SS.i fails.",
        "As γ nears 1, there is hardly any room left to go wrong in.",
        figures.sufficient_only,
    ),
    Step(
        "Noise",
        "Noise pushes samples over the facets. Exact Det-Max must bring every one of them back "
        "inside, and bends or collapses to do it. The soft fit, which is the default, lets "
        "samples stick out as far as the noise explains.",
        "Find a noise level at which only the soft fit keeps 20 dB.",
        "The exact fit listens to the few worst samples. The soft one averages over all that are "
        "near a facet.",
        figures.noise,
    ),
]
