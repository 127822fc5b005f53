"""The three regressions that the calibration is made of."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logsumexp, softmax

# The levels of SIR at which the error is fitted, and their weights: 20 dB matters most.
LEVELS = {
    6: 0.3,
    10: 0.6,
    14: 1,
    17: 1.5,
    20: 3,
    23: 1.5,
    26: 1,
    30: 0.7,
    36: 0.4,
    45: 0.3,
    60: 0.1,
}
HELD = 0.935  # by the bound: a little over the promised 9 in 10, for families unlike these
ROUNDING = 0.05  # of the pinball loss's corner
LOG_SPREADS = (-1.6, 1)
LEAST_BASE = 0.4  # the log of 1.5 standard errors
RIDGE = 1.0
OFF = -30.0


def table(rows, names):
    """One column for each name. Rows whose numbers are arrays count once for each entry."""
    return np.vstack([np.column_stack(np.broadcast_arrays(*map(row.get, names))) for row in rows])


def fit_logistic(numbers, outcomes, names, ridge):
    def loss(weights):
        logits = numbers @ weights
        value = ridge * weights @ weights - log_expit(np.where(outcomes, logits, -logits)).sum()
        return value, numbers.T @ (expit(logits) - outcomes) + 2 * ridge * weights

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, found.round(3).tolist(), strict=True))


class Design:
    """One weighted sum, standardised for the optimiser. Its first parameter is the base."""

    def __init__(self, spec, rows):
        words = spec.split()
        self.names = [word.lstrip("+-!=") for word in words]
        numbers, self.free = (
            table(rows, self.names),
            np.array([word[0] not in "!=" for word in words]),
        )
        self.means = numbers.mean(axis=0) * self.free
        self.sizes = np.where(self.free, numbers.std(axis=0) + 1e-6, 1)
        self.matrix = np.column_stack([np.ones(len(numbers)), (numbers - self.means) / self.sizes])
        limits = {"+": (0, None), "-": (None, 0), "!": (OFF, OFF), "=": (1, 1)}
        self.start = [
            -4,
            *({"+": 0.5, "-": -0.2, "!": OFF, "=": 1}.get(word[0], 0) for word in words),
        ]
        least = LEAST_BASE if "=" in spec else None
        self.bounds = [(least, None), *(limits.get(word[0], (None, None)) for word in words)]

    def plain(self, parameters):
        weights = parameters[1:] / self.sizes
        return {
            "base": round(float(parameters[0] - weights @ self.means), 3),
            "weights": dict(zip(self.names, weights.round(3).tolist(), strict=True)),
        }


def fit_causes(specs, rows, sirs):
    """The `Risks` under which it is likeliest that these fits reach each level of SIR or not."""
    designs = [Design(spec, rows) for spec in specs.values()]
    levels, weights = np.array([*LEVELS.items()]).T
    reached, log_errors = sirs[:, None] >= levels, -levels / 20 * np.log(10)
    cuts = np.cumsum([len(each.start) + 1 for each in designs])[:-1]

    def loss(flat):
        parts = np.split(flat, cuts)
        scores = [
            (log_errors - (each.matrix @ part[1:])[:, None]) / np.exp(part[0])
            for each, part in zip(designs, parts, strict=True)
        ]
        log_chance = sum(map(log_expit, scores)).clip(-500, -1e-12)
        value = -(weights * np.where(reached, log_chance, np.log(-np.expm1(log_chance)))).sum()
        pull, slopes = -weights * np.where(reached, 1, -1 / np.expm1(-log_chance)), []
        for each, part, score in zip(designs, parts, scores, strict=True):
            push, shrunk = pull * expit(-score), np.append(0, part[2:] * each.free)
            value += RIDGE * shrunk @ shrunk
            slope = 2 * RIDGE * shrunk - each.matrix.T @ push.sum(axis=1) / np.exp(part[0])
            slopes += [[-(push * score).sum()], slope]
        return value, np.concatenate(slopes)

    start = np.concatenate([[-1, *each.start] for each in designs])
    bounds = [bound for each in designs for bound in (LOG_SPREADS, *each.bounds)]
    found = np.split(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x, cuts)
    return {
        name: each.plain(part[1:]) | {"spread": round(float(np.exp(part[0])), 3)}
        for name, each, part in zip(specs, designs, found, strict=True)
    }


def fit_bound(specs, rows, angles):
    """Terms whose root sum of squares is a quantile of the angles, by the pinball loss."""
    designs = [Design(spec, rows) for spec in specs.values()]
    targets = np.log(angles)
    cuts = np.cumsum([len(each.start) for each in designs])[:-1]

    def loss(flat):
        parts = np.split(flat, cuts)
        terms = 2 * np.array([each.matrix @ p for each, p in zip(designs, parts, strict=True)])
        over = (targets - logsumexp(terms, axis=0) / 2) / ROUNDING
        value = ROUNDING * ((HELD - 1) * over - log_expit(-over)).sum()
        pulls = (1 - HELD - expit(over)) * softmax(terms, axis=0)
        slopes = [each.matrix.T @ pull for each, pull in zip(designs, pulls, strict=True)]
        return value, np.concatenate(slopes)

    start = np.concatenate([[np.median(targets), *each.start[1:]] for each in designs])
    bounds = [bound for each in designs for bound in each.bounds]
    found = np.split(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x, cuts)
    return {name: each.plain(p) for name, each, p in zip(specs, designs, found, strict=True)}
