"""The cone's three constants, chosen on all measured sets but one and tried on that one."""

import argparse
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
from measured import mean_angle, read_sets

import pmfviz as pv
from pmfviz.factorization.cone import solver
from pmfviz.factorization.prepare import prepared

CHOICES = list(product((0, 0.5, 1), (0.5, 1, 2), (3, 12, 48)))


def angles(sets, row_share, volume_weight, blur):
    with (
        patch.object(prepared, "ROW_SHARE", row_share),
        patch.multiple(solver, VOLUME_WEIGHT=volume_weight, BLUR=blur),
    ):
        return [
            mean_angle(
                pv.factorize(data, pv.polytope("simplex", rank), normalize=True).mixing, truth
            )
            for data, rank, truth in sets.values()
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds measured/")
    sets = read_sets(parser.parse_args().data / "measured")
    table = np.array([angles(sets, *choice) for choice in CHOICES])
    shipped = table[CHOICES.index((prepared.ROW_SHARE, solver.VOLUME_WEIGHT, solver.BLUR))]
    print("| Left out | Row share, volume weight, blur | Its angle | With the defaults |")
    print("|---|---|---|---|")
    held_out = []
    for index, name in enumerate(sets):
        best = np.delete(table, index, axis=1).mean(axis=1).argmin()
        held_out.append(table[best, index])
        chosen = ", ".join(map(str, CHOICES[best]))
        print(f"| {name} | {chosen} | {held_out[-1]:.1f} | {shipped[index]:.1f} |")
    print(f"| Mean | | {np.mean(held_out):.2f} | {shipped.mean():.2f} |")
    means = table.mean(axis=1)
    print(f"All {len(CHOICES)} choices: {means.min():.2f} to {means.max():.2f}")
