"""Share out a long proof among the processor's cores."""

import time
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from pmfviz.arrays import Array
from pmfviz.geometry.ellipsoid import InscribedEllipsoid
from pmfviz.geometry.stopping import watching
from pmfviz.scattering.cover import Claim, Cover
from pmfviz.scattering.search import Search

_LEAST_DIM = 13  # below, a proof is over by the time that other processes have started
_WORTH_STARTING = 3.0  # seconds of work that are left
_HOPELESS = 0.5  # of a claim's time, for the first of its many parts
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Crew(ExitStack):
    """Proves claims part by part. Other processes start when that pays, and end with the block.

    They get the pool of samples alone, and their word counts only where it is "proven". Any other
    part is done again here, where all samples are at hand and witnesses are kept.
    """

    def __init__(self, n_jobs: int) -> None:
        super().__init__()
        self._n_jobs = n_jobs
        self._executor: Any = None

    def prove(self, cover: Cover, claim: Claim) -> bool:
        start, parts = time.monotonic(), cover.parts(claim)
        many = cover.search.dim >= _LEAST_DIM
        for part in range(parts):
            left = (time.monotonic() - start) * (parts - part) / max(1, part)
            if many and left > _WORTH_STARTING and self._has_helpers():
                return self._share_out(cover, claim, range(part, parts))
            first = many and claim.level == 1 and not part
            if not cover.prove(claim._replace(share=_HOPELESS) if first else claim, part):
                return False
        return True

    def _has_helpers(self) -> bool:
        if self._executor is None and self._n_jobs != 1:
            from joblib import effective_n_jobs
            from joblib.externals.loky import ProcessPoolExecutor

            self._n_jobs = effective_n_jobs(self._n_jobs)
            if self._n_jobs > 1:
                self._executor = ProcessPoolExecutor(self._n_jobs, env=_ONE_THREAD)
                self.callback(self._dismiss)
        return self._executor is not None

    def _dismiss(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
        self._executor = None

    def _share_out(self, cover: Cover, claim: Claim, parts: range) -> bool:
        search = cover.search
        ellipsoid = replace(search.ellipsoid, list_facets=search.contacts.copy)
        known = search.points[cover.pool], ellipsoid, search.tol, search.stray, cover.contacts
        end = time.time() + search.time_left(claim.share)
        pending = {self._executor.submit(_prove, *known, claim, k, end): k for k in parts}
        while pending and search.has_time(claim.share):
            search.report((1 - len(pending) / parts.stop) if claim.level == 1 else 0.0)
            for future in wait(pending, 0.05, FIRST_COMPLETED).done:
                part = pending.pop(future)
                if (future.exception() or not future.result()) and not cover.prove(claim, part):
                    self._dismiss()
                    return False
        if pending:
            self._dismiss()
        return not pending


def _prove(
    points: Array,
    ellipsoid: InscribedEllipsoid,
    tol: float,
    stray: Array | None,
    contacts: Array,
    claim: Claim,
    part: int,
    end: float,
) -> bool:
    with watching(None) as watch:
        search = Search(points, ellipsoid, tol, end - time.time(), watch)
        search.stray = stray
        proven = Cover(search, np.arange(len(points)), contacts).prove(Claim(claim.level, 1), part)
    # A stray contact that turns up on the way lowers what the rest of the proof shows.
    return proven and search.stray is stray
