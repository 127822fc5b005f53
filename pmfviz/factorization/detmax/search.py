"""Try many starts on a few samples, to learn which minima are worth following."""

from dataclasses import dataclass

import torch
from torch import Tensor

from pmfviz.factorization.detmax.newton import Minimum, minimise
from pmfviz.factorization.detmax.penalties import Cloud
from pmfviz.factorization.detmax.starts import Starts
from pmfviz.progress import Progress, report

_SAME_VALUE = 5e-4
_MOST_CANDIDATES = 4


@dataclass(frozen=True, eq=False)
class Candidates:
    """A batch of matrices, and for each the number of the start that it came from."""

    unmixing: Tensor
    names: list[int]

    def __getitem__(self, which: list[int]) -> "Candidates":
        return Candidates(self.unmixing[which], [self.names[index] for index in which])

    @staticmethod
    def join(parts: list["Candidates"]) -> "Candidates":
        names = [name for part in parts for name in part.names]
        return Candidates(torch.cat([part.unmixing for part in parts]), names)


class Searcher:
    """Draws starts and minimises from them, keeping count and a record of every iterate."""

    def __init__(self, starts: Starts, progress: Progress | None) -> None:
        self._starts, self._progress = starts, progress
        self.done = 0.0
        self._log: list[tuple[list[int], list[Tensor]]] = []
        self._drawn = 0
        self.steps = 0
        self.repeats: dict[int, int] = {}  # how many starts ended where this one did

    def minimise(
        self,
        cloud: Cloud,
        start: Candidates,
        penalty_weight: float,
        tolerance: float,
        most_steps: int = 40,
    ) -> Minimum:
        self._log.append((start.names, [start.unmixing]))
        found = minimise(
            cloud,
            start.unmixing,
            penalty_weight,
            tolerance,
            most_steps,
            self._log[-1][1],
            self.tick,
        )
        self.steps += found.steps
        return found

    def tick(self) -> None:
        report(self._progress, self.done)

    def iterates(self, name: int) -> list[Tensor]:
        return [
            batch[names.index(name)]
            for names, batches in self._log
            if name in names
            for batch in batches
        ]

    def draw(self, count: int, like: Tensor) -> Candidates:
        return self.named(like.new_tensor(self._starts.random(count)))

    def mirror(self, parents: Candidates) -> Candidates:
        """New starts: each parent, with the samples reflected in a random mirror."""
        mirrors = self._starts.mirrors(len(parents.names))
        return self.named(parents.unmixing @ parents.unmixing.new_tensor(mirrors))

    def named(self, starts: Tensor) -> Candidates:
        self._drawn += len(starts)
        return Candidates(starts, list(range(self._drawn - len(starts), self._drawn)))

    def best_minima(
        self,
        cloud: Cloud,
        first: Candidates,
        schedule: tuple[float, float],
        wanted: int,
        rounds: int,
    ) -> tuple[Candidates, list[float]]:
        """The best distinct minima and their values, once `wanted` starts agree or rounds end."""
        found: list[tuple[float, int, Tensor]] = []
        for round_ in range(rounds):
            batch = self.draw(len(first.names), first.unmixing) if round_ else first
            for penalty_weight, tolerance in zip(schedule, (3e-3, 1e-4), strict=True):
                result = self.minimise(cloud, batch, penalty_weight, tolerance)
                batch = Candidates(result.unmixing, batch.names)
            values = result.value.nan_to_num(torch.inf).tolist()
            found += zip(values, batch.names, batch.unmixing, strict=True)
            found.sort(key=lambda entry: entry[:2])
            if found[:wanted][-1][0] - found[0][0] < _SAME_VALUE:
                break
        distinct = found[:1]
        for entry in found:
            if entry[0] - distinct[-1][0] >= _SAME_VALUE:
                distinct.append(entry)
            self.repeats[distinct[-1][1]] = self.repeats.get(distinct[-1][1], 0) + 1
        # A value can still rise by about its penalty term, so nearer rivals stay in the race.
        slack = float(result.violation.squares.min()) * schedule[-1] / cloud.total / 2
        kept = [e for e in distinct[:_MOST_CANDIDATES] if e[0] <= found[0][0] + max(slack, 0.02)]
        values, names, matrices = map(list, zip(*kept, strict=True))
        return Candidates(torch.stack(matrices), names), values
