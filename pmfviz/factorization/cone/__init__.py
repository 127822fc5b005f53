"""The fit of a cone: nonnegative amounts, in samples of any brightness."""
