"""Diagnose simulated cases as far as the estimate, and keep what was measured on disk."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from diagnosis import needed_word

import pmfviz as pv
from pmfviz.diagnosis import select
from pmfviz.diagnosis.snapshot import Snapshot
from pmfviz.diagnosis.spectrum import spectrum_of
from pmfviz.diagnosis.study import Study
from pmfviz.factorization.observations import Observations
from pmfviz.simulation.field.cases import field_case

_VISIBLE = 1.5  # the weakest direction of the signal, over the strongest of the noise


@dataclass
class Record:
    """`fits` has the fit at the true number of directions, and at the likeliest if that differs."""

    family: str
    seed: int
    traits: dict
    dim: int
    visible: bool
    evidence: dict
    fits: dict[int, tuple[Snapshot, float]]  # each with the chance of a rival model
    mixing: np.ndarray
    sources: np.ndarray


def cached_record(folder, family, seed):
    """The files are this script's own. Delete them when the fit or the simulator changes."""
    path = Path(folder) / f"{family}-{seed}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(measured(family, seed)))
    return pickle.loads(path.read_bytes())


def measured(family, seed):
    case = field_case(family, seed)
    study = Study(Observations.of(case.data), None, 0, None)
    dim, fits = min(case.polytope.dim + case.offset, case.data.shape[1]), {}
    try:
        spectrum = spectrum_of(study, 0)
        for each in {dim, min(int(spectrum.chances.argmax()) + 1, 9)}:
            options = select.candidates(study, each, needed_word(case))
            if options and each <= spectrum.exact_rank:
                choice = select.choose(study, options)
                fits[each] = study.fit(choice.candidate, None)[1], choice.rival_chance
    except pv.InputError:
        return None
    visible = is_visible(case)
    sources = case.sources[:2000]
    return Record(
        family, seed, case.traits, dim, visible, spectrum.evidence, fits, case.mixing, sources
    )


def is_visible(case):
    """Whether every component stands above the noise, with the features weighted or not."""
    signal = case.sources @ case.mixing.T
    noise = np.nan_to_num(case.data - signal)
    if case.traits["damage"] in ("fill", "outliers", "clipping"):
        return True
    noise -= case.offset * noise.mean(axis=0)
    factors = np.linalg.qr(case.sources, mode="r") @ case.mixing.T
    return any(
        np.linalg.svd(factors / scales, compute_uv=False)[-1]
        > _VISIBLE * np.linalg.norm(noise / scales, 2)
        for scales in (1, signal.std(axis=0) + 1e-3 * signal.std())
    )
