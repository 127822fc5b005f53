"""One typed statement, such as 0 <= x + |y| <= sqrt(2), as sums that must be at most 0."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from pmfviz.errors import InputError
from pmfviz.geometry.stopping import checkpoint

_MAX_DEPTH = 30
_SHOWN = 60  # characters
_FUNCTIONS = {"sqrt": math.sqrt, "sin": math.sin, "cos": math.cos, "tan": math.tan}
_ROUND_OFF = 1e-14  # cos(pi/2) is 0
CONSTANT = ""
_SPELLINGS = str.maketrans(
    {"≤": "<=", "≦": "<=", "⩽": "<=", "≥": ">=", "≧": ">=", "⩾": ">=", "−": "-", "–": "-"}
    | {"×": "*", "·": "*", "⋅": "*", "÷": "/", "∣": "|", "\ufeff": "", "π": " pi "}
    # Normalisation would turn s² into s2 and 1½ into 11/2.
    | dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹", "^")
    | {part: f"({unicodedata.numeric(part)!r})" for part in "½⅓⅔¼¾⅕⅛"}
)
_TOKEN = re.compile(
    r"\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[A-Za-z]+(?:_?[0-9]+)?)|(?P<sign><=|=<|>=|=>|==|[-+*/|()<>=,√°]))"
)
_SIDES = {"<=": (1,), "=<": (1,), "<": (1,), ">=": (-1,), "=>": (-1,), ">": (-1,)} | {
    "=": (1, -1),
    "==": (1, -1),
}

Linear = dict[str, float]


def in_plain_spelling(text: str) -> str:
    return unicodedata.normalize("NFKC", text.translate(_SPELLINGS))


@dataclass
class _Sum:
    """A linear form plus multiples of the absolute values of linear forms."""

    linear: Linear
    absolutes: list[tuple[float, Linear]] = field(default_factory=list)

    def times(self, factor: float) -> "_Sum":
        return _Sum(
            {name: factor * value for name, value in self.linear.items()},
            [(factor * weight, inner) for weight, inner in self.absolutes],
        )

    def plus(self, other: "_Sum") -> "_Sum":
        names = self.linear | other.linear
        return _Sum(
            {name: self.linear.get(name, 0) + other.linear.get(name, 0) for name in names},
            self.absolutes + other.absolutes,
        )

    @property
    def constant(self) -> float | None:
        plain = not self.absolutes and set(self.linear) == {CONSTANT}
        return self.linear[CONSTANT] if plain else None


class Statement:
    """Recursive descent over one line."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[tuple[str, str]] = []
        if re.search(r"[0-9],[0-9]", text):
            raise self.error("a comma between digits is ambiguous: write 0.5, or separate with ;")
        position = 0
        while position < len(text):
            match = _TOKEN.match(text, position)
            if match is None:
                stray = text[position:].lstrip()[0]
                raise self.error(
                    "powers are not linear" if stray == "^" else f"{stray!r} is unknown"
                )
            self.tokens.append((str(match.lastgroup), match.group().strip()))
            position = match.end()
        self.numbers = [float(token) for kind, token in self.tokens if kind == "number"]
        self.has_pi = ("name", "pi") in self.tokens
        self.tokens = [("end", ""), *reversed(self.tokens)]

    def error(self, cause: str) -> InputError:
        shown = self.text if len(self.text) <= _SHOWN else self.text[: _SHOWN - 3] + "..."
        return InputError(f'Cannot read "{shown}": {cause}.')

    def take(self, *signs: str) -> str | None:
        return self.tokens.pop()[1] if self.tokens[-1][1] in signs else None

    def comparisons(self) -> Iterator[_Sum]:
        """Each sum that must be at most 0. "x, y >= 0" applies to every item of the list."""
        listed: list[_Sum] = []
        open_ended = False
        while self.tokens[-1][0] != "end":
            terms, relations = [self.sum(0, False)], []
            while relation := self.take(*_SIDES):
                relations.append(relation)
                terms.append(self.sum(0, False))
            if not self.take(",") and self.tokens[-1][0] != "end":
                raise self.error(f"{self.tokens[-1][1]!r} is out of place")
            if open_ended and terms[0].constant is None:
                raise self.error("this list is ambiguous: write 0 <= x <= 1; 0 <= y <= 1")
            open_ended = len(terms) == 2 and terms[0].constant is not None
            listed.append(terms[0])
            if (
                self.has_pi
                and relations
                and all(term.constant is not None for term in [listed[-1], *terms])
            ):
                raise self.error("pi is the number 3.14...; as a coordinate, write it Pi")
            if relations:
                for first in listed:
                    chain = pairwise([first, *terms[1:]])
                    for relation, (left, right) in zip(relations, chain, strict=True):
                        yield from (left.plus(right.times(-1)).times(s) for s in _SIDES[relation])
                listed = []
        if listed:
            raise self.error("it needs <=, >= or =")

    def sum(self, depth: int, in_bars: bool) -> _Sum:
        total = self.product(depth, in_bars)
        while self.tokens[-1][1] in ("+", "-"):
            total = total.plus(self.product(depth, in_bars))
        return total

    def product(self, depth: int, in_bars: bool) -> _Sum:
        value, divided = self.factor(depth, in_bars), False
        while True:
            kind, token = self.tokens[-1]
            operator, named = self.take("*", "/"), kind == "name" or token == "√"
            if not (operator or named or token == "(" or (token == "|" and not in_bars)):
                return value
            other = self.factor(depth, in_bars)
            if named and other.constant is not None:
                if divided:
                    raise self.error("this quotient is ambiguous: write 1/(2 pi) or 1/2 * pi")
                operator = "*"
            divided = operator == "/"
            if divided:
                if not other.constant:
                    raise self.error("divide only by a number other than 0")
                value = value.times(1 / other.constant)
            elif value.constant is not None and (operator or other.constant is None):
                value = other.times(value.constant)
            elif other.constant is not None and operator:
                value = value.times(other.constant)
            else:
                raise self.error("only a number can multiply a coordinate, as in 2 s1 or 2*(1/3)")

    def factor(self, depth: int, in_bars: bool) -> _Sum:
        checkpoint()
        if depth > _MAX_DEPTH:
            raise self.error("it is nested too deeply")
        kind, token = self.tokens.pop()
        if kind == "number":
            return _Sum({CONSTANT: math.radians(float(token)) if self.take("°") else float(token)})
        if token == "pi":
            return _Sum({CONSTANT: math.pi})
        if token == "√":
            return self.applied("sqrt", self.factor(depth + 1, in_bars))
        if token.lower() in _FUNCTIONS and self.tokens[-1][1] == "(":
            return self.applied(token.lower(), self.factor(depth + 1, in_bars))
        if token in ("+", "-"):
            return self.factor(depth + 1, in_bars).times(-1 if token == "-" else 1)
        if token == "(" or (token == "abs" and self.take("(")) or token == "|":
            inner = self.sum(depth + 1, token == "|")
            if not self.take("|" if token == "|" else ")"):
                raise self.error("a bracket or bar is not closed")
            if token == "(":
                return inner
            if inner.absolutes:
                raise self.error("absolute values cannot be nested")
            if inner.constant is not None:
                return _Sum({CONSTANT: abs(inner.constant)})
            return _Sum({}, [(1.0, inner.linear)])
        if kind == "name":
            if self.tokens[-1][1] == "(":
                raise self.error(f"{token}(...) is unknown: use abs, {', '.join(_FUNCTIONS)}")
            return _Sum({token.replace("_", "").lower(): 1.0})
        raise self.error(f"a number or coordinate is missing before {token or 'the end'!r}")

    def applied(self, name: str, argument: _Sum) -> _Sum:
        if argument.constant is None:
            raise self.error(f"{name} takes only numbers, such as 3 or pi/6, and no coordinate")
        try:
            value = _FUNCTIONS[name](argument.constant)
        except ValueError:
            value = math.nan
        if name != "sqrt" and abs(value) < _ROUND_OFF * abs(argument.constant):
            value = 0.0
        if math.isnan(value) or (name == "tan" and abs(value) > 1 / _ROUND_OFF):
            raise self.error(f"{name}({argument.constant:g}) has no value")
        return _Sum({CONSTANT: value})


def constant_of(text: str) -> float | None:
    """The value of an expression of numbers, such as -10/3 or sqrt(2)/2; else None."""
    if re.search(r"[0-9]-[0-9]|/.*/|^\([^()]*\)$", text):  # a range, a date, or accountants' minus
        return None
    try:
        statement = Statement(in_plain_spelling(text).strip())
        value = statement.sum(0, False).constant
    except InputError:
        return None
    finished = statement.tokens[-1][0] == "end"
    return value if finished and value is not None and math.isfinite(value) else None
