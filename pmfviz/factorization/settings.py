"""The choices that a fit is made with."""

from dataclasses import dataclass, fields

from pmfviz.arrays import LARGEST_VALUE, as_count, as_number
from pmfviz.errors import InputError

_PUBLISHED = {"normalize", "iterations"}
# The options that each method uses.
METHODS = {
    "det-max": {"offset", "normalize", "nonnegative", "noise", "init", "rounds"},
    "projected-ascent": _PUBLISHED,
    "alternating": _PUBLISHED,
}
ROUNDS = 6
ITERATIONS = 10_000  # as published


@dataclass(frozen=True)
class Settings:
    """The options of `factorize`, as plain values.

    Attributes
    ----------
    offset, normalize : bool
    nonnegative : bool or None
    noise : float or None
    method, init : str
    rounds, iterations : int
    seed : int or None
        None if the fit was given a generator.
    """

    offset: bool = False
    normalize: bool = False
    nonnegative: bool | None = None
    noise: float | None = None
    method: str = "det-max"
    init: str = "random"
    rounds: int = ROUNDS
    iterations: int = ITERATIONS
    seed: int | None = 0

    def __post_init__(self) -> None:
        if not isinstance(self.method, str) or self.method not in METHODS:
            raise InputError(
                f"No method is named {self.method!r}. Choose from: {', '.join(METHODS)}."
            )
        if self.init not in ("random", "nndsvd"):
            raise InputError(f'init must be "random" or "nndsvd", not {self.init!r}.')
        if self.nonnegative not in (None, True, False):
            raise InputError(f"nonnegative must be True, False or None, not {self.nonnegative!r}.")
        plain: dict[str, object] = {"offset": bool(self.offset), "normalize": bool(self.normalize)}
        plain |= {name: as_count(getattr(self, name), name) for name in ("rounds", "iterations")}
        if self.nonnegative is not None:
            plain["nonnegative"] = bool(self.nonnegative)
        if self.noise is not None:
            plain["noise"] = as_number(self.noise, "noise", 0, LARGEST_VALUE)
        for name, value in plain.items():
            object.__setattr__(self, name, value)
        used = METHODS[self.method] | {"method", "seed"}
        for option in fields(self):
            if option.name not in used and getattr(self, option.name) != option.default:
                raise InputError(
                    f"The {self.method} method has no use for {option.name}. Leave it out, or "
                    "choose another method."
                )
