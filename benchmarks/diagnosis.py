"""How well `diagnose` foresees its own error, on data that it was not calibrated on."""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from scipy.optimize import linear_sum_assignment

import pmfviz as pv
from pmfviz.arrays import unit_rows
from pmfviz.simulation.field.cases import HELD_OUT, field_case

RIGHT, CLEAN = 20, 30  # dB


@dataclass
class Truth:
    """The true angles in radians, and the true mixing, in the order and scale of a fit's."""

    sir: float
    angles: np.ndarray
    mixing: np.ndarray
    misses: np.ndarray


def matched_angles(mixing, truth):
    """In radians; then the numbers of the columns of each that go together."""
    cosines = np.abs(unit_rows(mixing.T) @ unit_rows(truth.T).T)
    angles = np.arccos(cosines.clip(max=1))
    fitted, true = linear_sum_assignment(angles)
    return angles[fitted, true], fitted, true


def compare(mixing, truth, sources):
    """None if the rank is wrong."""
    if mixing.shape != truth.shape:
        return None
    angles, _, order = matched_angles(mixing, truth)
    lined_up = unit_rows(truth.T)[order].T * np.linalg.norm(mixing, axis=0)
    lined_up *= np.sign((lined_up * mixing).sum(axis=0))
    return Truth(pv.sir(mixing, truth, sources), angles, lined_up, np.abs(lined_up - mixing))


@dataclass
class Outcome:
    """At a wrong rank `sir` is minus infinity, and there are no `ratios` of bound to error."""

    ready: bool
    sir: float = -np.inf
    ratios: tuple = ()
    covered: float = np.nan

    @staticmethod
    def of(ready, error, intervals, truth):
        if truth is None:
            return Outcome(ready)
        covered = np.mean((intervals[0] <= truth.mixing) & (truth.mixing <= intervals[1]))
        ratios = error / np.degrees(truth.angles).clip(min=1e-12)
        return Outcome(ready, truth.sir, tuple(ratios), covered)


def needed_word(case):
    """No data tells a square from a diamond, so the user has to."""
    square = case.polytope.dim == 2 and case.polytope.name in ("antisparse", "sparse")
    return case.polytope.name if square else None


def judge(family, seed):
    case, start = field_case(family, seed), time.process_time()
    found = pv.diagnose(case.data, polytope=needed_word(case))
    seconds, model = time.process_time() - start, found.model
    truth = model and compare(model.fit.mixing, case.mixing, case.sources)
    outcome = Outcome.of(found.verdict == "ready", found.error, model and model.intervals, truth)
    return outcome, seconds


def print_families(outcomes):
    def some(flags):
        return f"{sum(flags)} of {len(flags)}"

    print(
        "| Family | Ready and right | Ready, of the fits at 30 dB | Rank right | Bound holds "
        "| Bound over error | Entries covered |\n" + "|---" * 7 + "|"
    )
    everything = [each for rows in outcomes.values() for each in rows]
    for family, rows in (outcomes | {"All": everything}).items():
        ratios = np.concatenate([row.ratios for row in rows])
        cells = (
            family.replace("_", " "),
            some([row.sir >= RIGHT for row in rows if row.ready]),
            some([row.ready for row in rows if row.sir >= CLEAN]),
            some([bool(row.ratios) for row in rows]),
            f"{np.mean(ratios >= 1):.0%}",
            f"{np.median(ratios):.1f}",
            f"{np.nanmean([row.covered for row in rows]):.0%}",
        )
        print(f"| {' | '.join(cells)} |")


def print_measured(folder):
    print("\n| Set | Rank (true) | Verdict | Confidence | Bounds | True errors | Seconds |")
    print("|---" * 7 + "|")
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as stored:
            data, rank, truth = stored["data"], int(stored["rank"]), stored["mixing"]
        start = time.process_time()
        found = pv.diagnose(data)
        seconds = time.process_time() - start
        # Bounds are compared at the true rank, whichever was chosen.
        right = found if found.rank == rank else pv.diagnose(data, rank)
        angles, known, _ = matched_angles(right.model.fit.mixing, truth)
        bounds, errors = (
            ", ".join(f"{each:.1f}" for each in row)
            for row in (right.error[known], np.degrees(angles))
        )
        verdict = f"{found.rank} ({rank}) | {found.verdict} | {found.confidence:.2f}"
        print(f"| {path.stem} | {verdict} | {bounds} | {errors} | {seconds:.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path, nargs="?", help="holds measured/")
    parser.add_argument("--seeds", type=int, default=30, help="cases of each family")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    with Parallel(options.jobs) as parallel:
        judged = {
            family: parallel(delayed(judge)(family, seed) for seed in range(options.seeds))
            for family in HELD_OUT
        }
    print_families({family: [row for row, _ in rows] for family, rows in judged.items()})
    seconds = [spent for rows in judged.values() for _, spent in rows]
    usual, slow, worst = np.quantile(seconds, [0.5, 0.95, 1])
    print(f"\nCPU seconds: median {usual:.2f}, 95th percentile {slow:.2f}, worst {worst:.2f}.")
    if options.data:
        print_measured(options.data / "measured")
